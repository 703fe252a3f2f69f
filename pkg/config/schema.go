package config

import (
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type schema struct {
	Schema     string            `json:"$schema,omitempty"`
	Type       []string          `json:"type,omitempty"`
	Enum       []string          `json:"enum,omitempty"`
	Items      *schema           `json:"items,omitempty"`
	Required   []string          `json:"required,omitempty"`
	Properties map[string]schema `json:"properties,omitempty"`
	// Additional is false for a struct, and the schema of the values for a map.
	Additional jsontext.Value `json:"additionalProperties,omitempty"`
}

// Schema returns the file format as JSON Schema. It checks fields and types, not patterns.
func Schema() ([]byte, error) {
	root := schemaOf(reflect.ValueOf(defaults()), nil)
	root.Schema, root.Type, root.Required = "http://json-schema.org/draft-07/schema#", []string{"object"}, []string{"apiVersion", "kind"}
	return json.Marshal(root, json.Deterministic(true), jsontext.WithIndent("  "))
}

// schemaOf allows null where decodeNode does.
func schemaOf(byDefault reflect.Value, enum []string) schema {
	switch t := byDefault.Type(); t.Kind() {
	case reflect.Struct:
		s := schema{Type: []string{"object", "null"}, Properties: map[string]schema{}, Additional: jsontext.Value("false")}
		for i, name := range fieldNames(t) {
			s.Properties[name] = schemaOf(byDefault.Field(i), enumOf(t.Field(i)))
		}
		return s
	case reflect.Map:
		return schema{Type: []string{"object", "null"}, Additional: jsontext.Value(`{"type":"string"}`)}
	case reflect.Slice:
		s := schema{Type: []string{"array"}, Items: new(schemaOf(reflect.Zero(t.Elem()), enum))}
		if byDefault.Len() == 0 {
			s.Type = append(s.Type, "null")
		}
		return s
	case reflect.Pointer:
		return schemaOf(reflect.Zero(t.Elem()), enum)
	case reflect.Bool:
		return schema{Type: []string{"boolean"}}
	default:
		return schema{Type: []string{"string"}, Enum: enum}
	}
}
