package controller

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRepairsBackOff(t *testing.T) {
	r := newRepairs()
	now := time.Now()
	var waits []string
	for range 11 {
		waits = append(waits, r.wait(now).String()+r.competingWriter(now))
		now = now.Add(r.wait(now))
		r.made(now, " rival")
	}
	assert.Equal(t, []string{"0s", "250ms", "500ms", "1s", "2s", "4s", "8s rival", "16s rival", "32s rival", "1m0s rival", "1m0s rival"}, waits)

	now = now.Add(3 * time.Minute)
	assert.Empty(t, r.competingWriter(now))
	r.made(now, "someone")
	assert.Equal(t, firstRepairDelay, r.wait(now))
}
