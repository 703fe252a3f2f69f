package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Lookups answers the policy's questions from the API server itself. A cache would
// not do: Karmada deletes an execution space moments after its Cluster.
// The timeout is for all of them together, and starts with the first.
func (c *Client) Lookups(ctx context.Context, timeout time.Duration) policy.Lookups {
	return &lookups{client: c, ctx: ctx, timeout: timeout}
}

type lookups struct {
	client   *Client
	ctx      context.Context
	timeout  time.Duration
	deadline time.Time
	// answers spares a walk through a tree from asking the same thing for each namespace.
	answers map[question]any
	// pauses counts the waits for a join, which all of a request's Secrets share.
	pauses int
	failed error
}

// Err returns the first lookup that failed, whatever the policy made of it.
func (l *lookups) Err() error { return l.failed }

type question struct {
	resource                  karmada.Resource
	namespace, name, selector string
	// whole is set where more than the metadata is wanted.
	whole bool
}

func ask[T any](l *lookups, q question, request func(context.Context) (T, error)) (T, error) {
	if answer, known := l.answers[q].(T); known {
		return answer, nil
	}
	answer, err := within(l, q.name, request)
	if err == nil {
		l.answers[q] = answer
	}
	return answer, err
}

// within makes a request in what is left of the timeout. It is no failure if the object of that name is gone.
func within[T any](l *lookups, name string, request func(context.Context) (T, error)) (T, error) {
	if l.deadline.IsZero() {
		l.deadline, l.answers = time.Now().Add(l.timeout), map[question]any{}
	}
	ctx, cancel := context.WithDeadline(l.ctx, l.deadline)
	defer cancel()
	answer, err := request(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no answer within %s", l.timeout)
	}
	if l.failed == nil && !isGone(err, name) {
		l.failed = err
	}
	return answer, err
}

// isGone tells a missing object from a missing API, which answers 404 too.
// For a 404 without a Status, client-go makes one up that names the object.
func isGone(err error, name string) bool {
	status, found := errors.AsType[*apierrors.StatusError](err)
	return found && apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) &&
		status.ErrStatus.Details != nil && status.ErrStatus.Details.Name == name
}

// get returns the zero value for an object that is gone.
func get[T any](l *lookups, q question, request func(context.Context) (T, error)) (none T, err error) {
	switch answer, err := ask(l, q, request); {
	case isGone(err, q.name):
		return none, nil
	case apierrors.IsNotFound(err):
		return none, fmt.Errorf("the API server does not serve %s", q.resource.APIVersion())
	default:
		return answer, err
	}
}

func (l *lookups) metadata(resource karmada.Resource, namespace, name string) (*metav1.PartialObjectMetadata, error) {
	return get(l, question{resource: resource, namespace: namespace, name: name}, func(ctx context.Context) (*metav1.PartialObjectMetadata, error) {
		return l.client.lookups.Resource(resource.GVR()).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	})
}

// read gets a whole object, and keeps what decode makes of it.
func read[T any](l *lookups, resource karmada.Resource, namespace, name string, decode func([]byte) (T, error)) (T, error) {
	return get(l, question{resource: resource, namespace: namespace, name: name, whole: true}, func(ctx context.Context) (none T, err error) {
		result := l.client.Objects(resource).request("GET", namespace).Name(name).Do(ctx)
		if err := result.Error(); err != nil {
			return none, err
		}
		body, _ := result.Raw() // Its error is the one above.
		return decode(body)
	})
}

func (l *lookups) list(resource karmada.Resource, namespace, selector string) ([]metav1.PartialObjectMetadata, error) {
	list, err := ask(l, question{resource: resource, namespace: namespace, selector: selector}, func(ctx context.Context) (*metav1.PartialObjectMetadataList, error) {
		return l.client.lookups.Resource(resource.GVR()).Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// hasAny reads the metadata of one object at most.
func (l *lookups) hasAny(resource karmada.Resource, namespace string) (bool, error) {
	return ask(l, question{resource: resource, namespace: namespace}, func(ctx context.Context) (bool, error) {
		list, err := l.client.lookups.Resource(resource.GVR()).Namespace(namespace).List(ctx, metav1.ListOptions{Limit: 1})
		return err == nil && len(list.Items) > 0, err
	})
}

func (l *lookups) Exists(resource karmada.Resource, at karmada.Reference) (bool, error) {
	object, err := l.metadata(resource, at.Namespace, at.Name)
	return object != nil && object.DeletionTimestamp == nil, err
}
