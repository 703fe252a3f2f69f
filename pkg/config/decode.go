package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// decodeNode fills target from YAML. The libraries' strict modes stop at the
// first wrong type and know no field paths; this reports every fault by path.
func decodeNode(node *yaml.Node, target reflect.Value, path *field.Path, enum []string) field.ErrorList {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	wrong := func(want string) field.ErrorList {
		var found field.OmitValueType
		if node.Kind == yaml.ScalarNode && !isNull(node) {
			return field.ErrorList{field.Invalid(path, node.Value, want)}
		}
		return field.ErrorList{field.Invalid(path, found, want)}
	}

	switch target.Kind() {
	case reflect.Struct, reflect.Map:
		if isNull(node) {
			return nil
		}
		if node.Kind != yaml.MappingNode {
			return wrong("must hold name: value pairs")
		}
		return decodeMapping(node, target, path)
	case reflect.Slice:
		if isNull(node) && target.Len() > 0 {
			return wrong(fmt.Sprintf("is blank; write [] for none, or remove it for the default, %v", target))
		}
		if isNull(node) {
			return nil
		}
		if node.Kind != yaml.SequenceNode {
			return wrong("must be a list, such as [a, b]")
		}
		var errs field.ErrorList
		target.Set(reflect.MakeSlice(target.Type(), len(node.Content), len(node.Content)))
		for i, item := range node.Content {
			errs = append(errs, decodeNode(item, target.Index(i), path.Index(i), enum)...)
		}
		return errs
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return decodeNode(node, target.Elem(), path, enum)
	case reflect.Bool:
		if isNull(node) || node.Decode(target.Addr().Interface()) != nil {
			return wrong("must be true or false")
		}
		return nil
	default:
		if isNull(node) {
			return wrong("is blank")
		}
		if node.Kind != yaml.ScalarNode {
			return wrong("must be a single value")
		}
		if enum != nil && !slices.Contains(enum, node.Value) {
			return wrong(suggest(node.Value, enum))
		}
		// The text as typed, so that a label value of 1.10 or true needs no quotes.
		target.SetString(node.Value)
		return nil
	}
}

func decodeMapping(node *yaml.Node, target reflect.Value, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	lines := map[string]int{}
	if target.Kind() == reflect.Map {
		target.Set(reflect.MakeMap(target.Type()))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name, value := pair[0].Value, pair[1]
		child := path.Child(name)
		if target.Kind() == reflect.Map {
			child = path.Key(name)
		}
		if first, repeated := lines[name]; repeated {
			errs = append(errs, field.Forbidden(child, fmt.Sprintf("set twice, on lines %d and %d", first, pair[0].Line)))
			continue
		}
		lines[name] = pair[0].Line

		if target.Kind() == reflect.Map {
			entry := reflect.New(target.Type().Elem()).Elem()
			errs = append(errs, decodeNode(value, entry, child, nil)...)
			target.SetMapIndex(reflect.ValueOf(name), entry)
			continue
		}
		names := fieldNames(target.Type())
		if i := slices.Index(names, name); i >= 0 {
			errs = append(errs, decodeNode(value, target.Field(i), child, enumOf(target.Type().Field(i)))...)
		} else {
			errs = append(errs, field.Forbidden(child, "unknown field; "+suggest(name, names)))
		}
	}
	return errs
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func fieldNames(t reflect.Type) []string {
	var names []string
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}

func enumOf(f reflect.StructField) []string {
	if values, found := f.Tag.Lookup("enum"); found {
		return strings.Split(values, ",")
	}
	return nil
}
