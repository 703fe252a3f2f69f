package controller

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

func TestRetiredCAIsKeptForTheGracePeriod(t *testing.T) {
	lastNeeded, start := map[string]time.Time{}, time.Now()
	old, current := registration.Bundle{"old": {}}, registration.Bundle{"current": {}}

	assert.Equal(t, old, retain(lastNeeded, registration.Registration{}, old, start, retiredCAGrace))
	assert.Equal(t, old.Union(current), retain(lastNeeded, registration.Registration{}, current, start.Add(retiredCAGrace-time.Second), retiredCAGrace))
	assert.Equal(t, current, retain(lastNeeded, registration.Registration{}, current, start.Add(retiredCAGrace), retiredCAGrace))
	assert.Equal(t, current, retain(lastNeeded, registration.Registration{}, current, start.Add(10*retiredCAGrace), retiredCAGrace))
	assert.NotContains(t, lastNeeded, "old", "or the leader would fight a peer that adds it again")
}
