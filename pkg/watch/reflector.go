package watch

import (
	"context"
	"errors"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
)

const (
	pageSize    = 100
	pageTimeout = 15 * time.Second
)

// Source is the part of a client-go client that lists and watches.
type Source[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (apiwatch.Interface, error)
}

// WithLabel narrows a source down to the objects that have the label.
func WithLabel[L runtime.Object](source Source[L], key string) Source[L] {
	return labelled[L]{source, key}
}

type labelled[L runtime.Object] struct {
	source Source[L]
	key    string
}

func (l labelled[L]) List(ctx context.Context, options metav1.ListOptions) (L, error) {
	options.LabelSelector = l.key
	return l.source.List(ctx, options)
}

func (l labelled[L]) Watch(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
	options.LabelSelector = l.key
	return l.source.Watch(ctx, options)
}

// List visits the objects that a field selector selects, a page at a time, and returns the list's version.
func List[L runtime.Object, O metav1.Object](ctx context.Context, source Source[L], selector string, visit func(O)) (string, error) {
	var version string
	pages := pager.ListPager{PageSize: pageSize, PageFn: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		ctx, cancel := context.WithTimeout(ctx, pageTimeout)
		defer cancel()
		page, err := source.List(ctx, options)
		// To start again could take as long, and fail in the same way. What changes meanwhile shows in the next list.
		if options.Continue = FreshToken(err); options.Continue != "" {
			page, err = source.List(ctx, options)
		}
		if err != nil {
			return nil, err
		}
		version = runtime.Object(page).(metav1.ListInterface).GetResourceVersion()
		return page, nil
	}}
	err := pages.EachListItem(ctx, metav1.ListOptions{FieldSelector: selector}, func(o runtime.Object) error {
		visit(o.(O))
		return nil
	})
	if err != nil {
		return "", err
	}
	return version, nil
}

// FreshToken returns the one that the API server offers for an expired token, or "".
// It goes on from the same place, in the server's current state.
func FreshToken(err error) string {
	if status, found := errors.AsType[*apierrors.StatusError](err); found && apierrors.IsResourceExpired(err) {
		return status.ErrStatus.Continue
	}
	return ""
}

// pagedListWatch opts out of streamed lists, which the Reflector gathers whole.
type pagedListWatch struct{ *cache.ListWatch }

func (pagedListWatch) IsWatchListSemanticsUnSupported() bool { return true }

func follow[L runtime.Object, T any](ctx context.Context, source Source[L], name string, s *store[T]) {
	var selector string
	if name != "" {
		selector = fields.OneTermEqualSelector("metadata.name", name).String()
	}
	// The Reflector would log every retry.
	wait.NonSlidingUntilWithContext(logr.NewContext(ctx, logr.Discard()), func(ctx context.Context) {
		options := cache.ReflectorOptions{Backoff: &wait.Backoff{Duration: RetryPeriod}}
		// The list and the watch have reported their own errors.
		_ = cache.NewReflectorWithOptions(listAndWatchOnce(source, selector, s), nil, s, options).ListAndWatchWithContext(ctx)
	}, RetryPeriod)
}

var errWatchEnded = errors.New("the watch has ended")

// listAndWatchOnce never resumes a watch. After a restore of etcd, the resourceVersion to resume
// from lies in the future, and the API server accepts such a watch and then sends nothing.
func listAndWatchOnce[L runtime.Object, T any](source Source[L], selector string, s *store[T]) pagedListWatch {
	watched := false
	return pagedListWatch{&cache.ListWatch{
		// The Reflector's own options would accept a stale answer, in one page.
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (_ runtime.Object, err error) {
			var list metainternal.List
			list.ResourceVersion, err = List(ctx, source, selector, func(o metav1.Object) {
				list.Items = append(list.Items, &listed[T]{key: keyOf(o), summary: s.informer.summarise(o)})
			})
			if err != nil {
				s.setError(ctx, err)
			}
			return &list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			if watched {
				return nil, errWatchEnded
			}
			watched, options.FieldSelector = true, selector
			changes, err := source.Watch(ctx, options)
			s.setError(ctx, err)
			return changes, err
		},
	}}
}
