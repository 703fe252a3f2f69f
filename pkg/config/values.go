package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// LoadValues returns the policy of the config in values files of the chart. It reads and merges them as Helm does.
func LoadValues(paths ...string) (*policy.Policy, error) {
	// The chart's own values supply these two.
	merged := fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q}`, apiVersion, kind)
	for _, path := range paths {
		content, err := read(path)
		if err != nil {
			return nil, err
		}
		config, err := configIn(content)
		if err == nil {
			merged, err = jsonpatch.MergePatch(merged, config)
		}
		if err != nil {
			return nil, &InvalidError{file: path, problems: []string{err.Error()}}
		}
	}
	return parse(strings.Join(paths, ", ")+": config", merged)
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
	if values.Config == nil {
		return []byte("{}"), nil
	}
	return json.Marshal(values.Config)
}
