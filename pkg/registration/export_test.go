package registration

import "time"

// SetRetiredCAGrace spares a test the hour.
func (k *Keeper) SetRetiredCAGrace(grace time.Duration) { k.retiredCAGrace = grace }
