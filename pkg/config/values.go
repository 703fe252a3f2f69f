package config

import (
	"encoding/json"
	"errors"
	"maps"
	"strconv"

	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// LoadValues returns the policy of the config in a values file of the chart. It reads the file as Helm does.
func LoadValues(path string) (*policy.Policy, error) {
	content, err := read(path)
	if err != nil {
		return nil, err
	}
	config, err := configIn(content)
	if err != nil {
		return nil, &InvalidError{file: path, problems: []string{err.Error()}}
	}
	return parse(path+": config", config)
}

func configIn(content []byte) ([]byte, error) {
	switch _, err := onlyDocument(content); {
	case errors.Is(err, errEmpty):
		return nil, errors.New("the file is empty")
	case err != nil:
		return nil, err
	}
	var values struct {
		Kind   string                     `json:"kind"`
		Config map[string]json.RawMessage `json:"config"`
	}
	text, err := yaml.YAMLToJSON(content)
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(text, &values) != nil {
		return nil, errors.New("config: must hold name: value pairs")
	}
	if values.Kind != "" {
		return nil, errors.New("this is a " + strconv.Quote(values.Kind) + ", not the chart's values; for a config file, use --config")
	}
	// The chart's own values supply these two.
	config := map[string]json.RawMessage{"apiVersion": []byte(strconv.Quote(apiVersion)), "kind": []byte(strconv.Quote(kind))}
	maps.Copy(config, values.Config)
	return json.Marshal(config)
}
