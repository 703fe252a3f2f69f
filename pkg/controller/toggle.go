package controller

import "context"

// toggle keeps something running for as long as the config asks for it.
type toggle struct{ stop context.CancelFunc }

// set calls start if it must, with a context that ends when the toggle is turned off. start must not block.
func (t *toggle) set(ctx context.Context, on bool, start func(context.Context)) {
	switch {
	case on && !t.isOn():
		ctx, t.stop = context.WithCancel(ctx)
		start(ctx)
	case !on && t.isOn():
		t.stop()
		t.stop = nil
	}
}

func (t *toggle) isOn() bool { return t.stop != nil }
