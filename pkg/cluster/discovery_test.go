package cluster

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func TestAHugeTreeDoesNotOverflowTheAnnotation(t *testing.T) {
	names := policy.Discovered{Install: []string{"demo"}, Cluster: []string{"creds"}}
	for i := range 5000 {
		names.Cascading = append(names.Cascading, fmt.Sprintf("%063d", i))
	}
	assert.JSONEq(t, `{"install":["demo"],"omitted":{"names":true,"ancestors":true}}`, FormatDiscovered(names))
}
