package decode

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// applied reads, from managedFields, the keys of Accurate's last server-side apply.
type applied struct{ keys *policy.Declaration }

func (a *applied) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	raw, err := d.ReadValue()
	// Most objects have never met Accurate, and their entries are not worth decoding.
	if err != nil || !bytes.Contains(raw, []byte(policy.AccurateManager)) {
		return err
	}
	var entries ifArray[ifObject[struct {
		Manager   text `json:"manager"`
		Operation text `json:"operation"`
		Fields    ifObject[struct {
			Metadata ifObject[struct {
				Labels      stringMap `json:"f:labels"`
				Annotations stringMap `json:"f:annotations"`
			}] `json:"f:metadata"`
		}] `json:"fieldsV1"`
	}]]
	if err := unmarshal(raw, &entries); err != nil {
		return err
	}
	for _, entry := range entries {
		if e := entry.value; e.Manager == policy.AccurateManager && e.Operation == "Apply" {
			owned := e.Fields.value.Metadata.value
			a.keys = &policy.Declaration{Labels: fieldKeys(owned.Labels), Annotations: fieldKeys(owned.Annotations)}
		}
	}
	return nil
}

func fieldKeys(fields stringMap) map[string]string {
	keys := map[string]string{}
	for field := range fields {
		if key, isKey := strings.CutPrefix(field, "f:"); isKey {
			keys[key] = ""
		}
	}
	return keys
}
