package controller

import "time"

// SetRetiredCAGrace spares a test the hour.
func (c *Registration) SetRetiredCAGrace(grace time.Duration) { c.retiredCAGrace = grace }
