package watch_test

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

const pages = 100

// slowSource takes ten seconds for each page of one object. It is for a test whose clock is simulated, and so cannot be a real server.
type slowSource struct {
	watch.Source[*metav1.PartialObjectMetadataList]
	compacted time.Time
}

func (s *slowSource) List(ctx context.Context, options metav1.ListOptions) (*metav1.PartialObjectMetadataList, error) {
	if time.Since(s.compacted) > 5*time.Minute {
		s.compacted = time.Now()
		expired := apierrors.NewResourceExpired("too old")
		expired.ErrStatus.Continue = options.Continue
		return nil, expired
	}
	time.Sleep(10 * time.Second)
	list := &metav1.PartialObjectMetadataList{Items: make([]metav1.PartialObjectMetadata, 1)}
	if page, _ := strconv.Atoi(options.Continue); page+1 < pages {
		list.Continue = strconv.Itoa(page + 1)
	}
	return list, ctx.Err()
}

func TestAListMayOutlastBothTheTimeoutAndItsToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		count := 0
		_, err := watch.List(t.Context(), &slowSource{compacted: time.Now()}, "", func(metav1.Object) { count++ })
		require.NoError(t, err)
		assert.Equal(t, pages, count)
	})
}
