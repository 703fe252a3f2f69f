package decode

import "github.com/karmada-guard/karmada-guard/pkg/policy"

// SubNamespace reads what an Accurate SubNamespace declares.
func SubNamespace(data []byte) (policy.Declaration, error) { return declaration(data, (*reader).keys) }

// Hierarchy reads what an HNC HierarchyConfiguration declares.
func Hierarchy(data []byte) (policy.Declaration, error) { return declaration(data, (*reader).pairs) }

func declaration(data []byte, keys func(*reader) map[string]string) (declared policy.Declaration, err error) {
	err = whole(data, func(r *reader) {
		r.field("spec", func() {
			for name := range r.fields() {
				switch string(name) {
				case "labels":
					declared.Labels = keys(r)
				case "annotations":
					declared.Annotations = keys(r)
				default:
					r.skip()
				}
			}
		})
	})
	return declared, err
}

// pairs reads a list of objects, each with a key and a value.
func (r *reader) pairs() map[string]string {
	pairs := map[string]string{}
	for range r.elements {
		pair := r.keys()
		pairs[pair["key"]] = pair["value"]
	}
	return pairs
}
