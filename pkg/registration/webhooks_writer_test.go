package registration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRetiredCAIsKeptForTheGracePeriod(t *testing.T) {
	lastNeeded, start := map[string]time.Time{}, time.Now()
	old, current := Bundle{"old": true}, Bundle{"current": true}

	assert.Equal(t, old, retain(lastNeeded, Registration{}, old, start, retiredCAGrace))
	assert.Equal(t, old.Union(current), retain(lastNeeded, Registration{}, current, start.Add(retiredCAGrace-time.Second), retiredCAGrace))
	assert.Equal(t, current, retain(lastNeeded, Registration{}, current, start.Add(retiredCAGrace), retiredCAGrace))
	assert.Equal(t, current, retain(lastNeeded, Registration{}, current, start.Add(10*retiredCAGrace), retiredCAGrace))
	assert.NotContains(t, lastNeeded, "old", "or the leader would fight a peer that adds it again")
}
