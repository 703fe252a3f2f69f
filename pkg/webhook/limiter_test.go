package webhook

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheQueueIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, later := newLimiter(1), time.Now().Add(time.Minute)
		first := l.acquire(later, func() {})
		admitted := make(chan bool)
		for range maxWaiting {
			go func() { admitted <- l.acquire(time.Now().Add(time.Second), func() {}) != nil }()
		}
		synctest.Wait()
		start := time.Now()
		assert.Nil(t, l.acquire(later, func() {}), "the excess")
		assert.Equal(t, start, time.Now(), "is answered at once")

		first.arrived()
		for range maxWaiting {
			assert.False(t, <-admitted, "a caller that has given up is dropped")
		}
		first.end()
		next := l.acquire(later, func() {})
		require.NotNil(t, next)
		next.end()
	})
}

func TestAPlaceGoesToTheOldestReviewThatCanStillBeAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, admitted := newLimiter(1), make(chan int)
		require.True(t, l.takePlace(time.Now()), "a free place is never refused")
		for i, timeout := range []time.Duration{time.Second, time.Minute, time.Minute} {
			go func() {
				if l.takePlace(time.Now().Add(timeout)) {
					admitted <- i
				}
			}()
			synctest.Wait()
		}
		time.Sleep(time.Second - answerTime/2)
		for _, want := range []int{1, 2} {
			l.places.Release(1)
			assert.Equal(t, want, <-admitted)
		}
	})
}

func TestAStalledBodyGivesUpItsSlotOnlyWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, later := newLimiter(1), time.Now().Add(time.Minute)
		stalled := l.acquire(later, func() {})
		require.True(t, stalled.grow(30<<20))
		second := l.acquire(later, func() {})
		require.True(t, second.grow(30<<20))
		assert.Nil(t, l.acquire(later, func() {}))
		assert.False(t, stalled.grow(31<<20), "growing takes a slot again")

		stalled.end()
		l.refusedAt.Store(nil)
		second.progressed()
		third := l.acquire(time.Now().Add(time.Minute), func() {})
		require.NotNil(t, third)
		second.end()
		third.end()
	})
}

func TestUnderOverloadAStalledBodyIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, aborted := newLimiter(1), make(chan time.Time)
		stalled := l.acquire(time.Now().Add(time.Minute), func() { go func() { aborted <- time.Now() }() })
		defer stalled.end()
		start := time.Now()
		require.Nil(t, l.acquire(start, func() {}))
		assert.Equal(t, maxStalls*stepTime, (<-aborted).Sub(start))
	})
}

func TestAnAbandonedReviewIsAnError(t *testing.T) {
	large := strings.Repeat(" ", smallBytes) + valid
	cutShort := post(strings.NewReader(large))
	cutShort.ContentLength++
	response, _, _ := serve(cutShort, Mutating)
	assert.Equal(t, http.StatusRequestTimeout, response.Code)

	for range largePlaces {
		held := largeBodies.acquire(time.Now().Add(time.Minute), func() {})
		held.arrived()
		defer held.end()
	}
	waiting := post(strings.NewReader(large))
	waiting.URL.RawQuery = "timeout=1ms"
	response, _, failures := serve(waiting, Mutating)
	assert.Equal(t, "karmada-guard: overloaded with large reviews; try again\n", response.Body.String())
	assert.Equal(t, statuses{http.StatusServiceUnavailable}, failures)
	response, _, _ = serve(post(strings.NewReader(valid)), Mutating)
	assert.Equal(t, http.StatusOK, response.Code, "a small one never waits")
}
