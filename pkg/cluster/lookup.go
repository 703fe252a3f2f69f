package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Live answers the policy's questions from the API server itself. A cache would
// not do: Karmada deletes an execution space moments after its Cluster.
// The timeout is for all of them together, and starts with the first.
func (c *Client) Live(ctx context.Context, timeout time.Duration) policy.Live {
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
	resource                  Resource
	namespace, name, selector string
	// whole is set where more than the metadata is wanted.
	whole bool
}

func ask[T any](l *lookups, q question, request func(context.Context) (T, error)) (T, error) {
	if answer, known := l.answers[q].(T); known {
		return answer, nil
	}
	if l.deadline.IsZero() {
		l.deadline, l.answers = time.Now().Add(l.timeout), map[question]any{}
	}
	ctx, cancel := context.WithDeadline(l.ctx, l.deadline)
	defer cancel()
	answer, err := request(ctx)
	if err == nil {
		l.answers[q] = answer
	} else if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no answer within %s", l.timeout)
	}
	if l.failed == nil && !isGone(err, q.name) {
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
		return none, fmt.Errorf("the API server does not serve %s", q.resource.GroupVersion())
	default:
		return answer, err
	}
}

func (l *lookups) metadata(resource Resource, namespace, name string) (*metav1.PartialObjectMetadata, error) {
	return get(l, question{resource: resource, namespace: namespace, name: name}, func(ctx context.Context) (*metav1.PartialObjectMetadata, error) {
		return l.client.lookups.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	})
}

// read gets a whole object, and keeps what decode makes of it.
func read[T any](l *lookups, resource Resource, namespace, name string, decode func([]byte) (T, error)) (T, error) {
	return get(l, question{resource: resource, namespace: namespace, name: name, whole: true}, func(ctx context.Context) (none T, err error) {
		result := l.client.Objects(resource).request("GET", namespace).Name(name).Do(ctx)
		if err := result.Error(); err != nil {
			return none, err
		}
		body, _ := result.Raw() // Its error is the one above.
		return decode(body)
	})
}

func (l *lookups) list(resource Resource, namespace, selector string) ([]metav1.PartialObjectMetadata, error) {
	list, err := ask(l, question{resource: resource, namespace: namespace, selector: selector}, func(ctx context.Context) (*metav1.PartialObjectMetadataList, error) {
		return l.client.lookups.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

func (l *lookups) ClusterIsLive(name string) (bool, error) {
	cluster, err := l.metadata(ClusterResource, "", name)
	return cluster != nil && cluster.DeletionTimestamp == nil, err
}

func (l *lookups) JoinedThrough(name string) ([]string, error) {
	// karmadactl was seen to create the Cluster 50 ms after its Secrets.
	const maxPauses, pause = 4, 200 * time.Millisecond
	for {
		cluster, err := ask(l, question{resource: ClusterResource, name: name}, func(ctx context.Context) (*unstructured.Unstructured, error) {
			return l.client.Dynamic.Resource(ClusterResource).Get(ctx, name, metav1.GetOptions{})
		})
		switch {
		case err == nil:
			return secretNamespaces(l.client.clusterOf(cluster)), nil
		case isGone(err, name) && l.pauses < maxPauses:
			l.pauses++
			time.Sleep(pause)
		// Without the Cluster API, no join can be under way.
		case apierrors.IsNotFound(err):
			return nil, nil
		default:
			return nil, err
		}
	}
}

func (l *lookups) SystemAccounts(namespace string) ([]string, error) {
	return l.accounts(namespace, policy.SystemLabel+"=true")
}

func (l *lookups) accounts(namespace, selector string) (names []string, err error) {
	accounts, err := l.list(serviceAccounts, namespace, selector)
	for _, account := range accounts {
		if account.DeletionTimestamp == nil {
			names = append(names, account.Name)
		}
	}
	return names, err
}

func (l *lookups) Namespace(name string) (*policy.Object, error) {
	namespace, err := l.metadata(Namespaces, "", name)
	if namespace == nil {
		return nil, err
	}
	return namespaceObject(namespace), nil
}

func (l *lookups) Remembered() (policy.Discovered, error) {
	configuration, err := l.metadata(validatingConfigurations, "", Name)
	if configuration == nil {
		return policy.Discovered{}, err
	}
	return ParseDiscovered(configuration.Annotations[DiscoveredAnnotation]), nil
}
