package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var _ = register(topic[findings]{
	order:   200,
	what:    "the copies on the members",
	applies: func(s *Snapshot) bool { return s.readsMembers && hasWorks(s) },
	// The Works say what each member has.
	after:  works.source,
	read:   readMemberCopies,
	checks: checks[findings]{{"member-keys", inAudit, func(_ *Snapshot, found findings) findings { return found }}},
})

const (
	membersAtOnce = 8
	// memberPageTime bounds one page, so that a member which does not answer ends the audit late, but ends it.
	memberPageTime = 30 * time.Second
)

// memberDeliveries is by member.
type memberDeliveries map[string]*deliveries

type deliveries struct {
	kinds map[schema.GroupVersionKind]bool
	// withKeys holds the objects whose Work has excluded keys too. Those are findings already, with another remedy.
	withKeys map[objectKey]bool
}

func (all memberDeliveries) add(p *policy.Policy, work *policy.Object) {
	for _, manifest := range work.Delivered() {
		to := all[work.Member()]
		if to == nil {
			to = &deliveries{kinds: map[schema.GroupVersionKind]bool{}, withKeys: map[objectKey]bool{}}
			all[work.Member()] = to
		}
		kind := schema.FromAPIVersionAndKind(manifest.APIVersion, manifest.Kind)
		to.kinds[kind] = true
		if len(p.ExcludedOnCopy(&manifest)) > 0 {
			to.withKeys[keyOf(kind, &manifest)] = true
		}
	}
}

func keyOf(kind schema.GroupVersionKind, o *policy.Object) objectKey {
	return objectKey{kind.GroupKind(), o.Reference()}
}

func readMemberCopies(ctx context.Context, s *Snapshot) (findings, error) {
	if s.ClustersErr != nil {
		return nil, s.ClustersErr
	}
	toMembers := works.data(s).toMembers
	members := slices.DeleteFunc(slices.Sorted(maps.Keys(toMembers)), func(name string) bool { return s.Clusters[name] == nil })
	kinds := map[schema.GroupKind]bool{}
	for _, member := range members {
		for kind := range toMembers[member].kinds {
			kinds[kind.GroupKind()] = true
		}
	}
	resources, err := s.client.ResolveKinds(ctx, slices.Collect(maps.Keys(kinds)))
	if err != nil {
		return nil, err
	}

	found := make([]findings, len(members))
	var reads errgroup.Group
	reads.SetLimit(membersAtOnce)
	for i, member := range members {
		reads.Go(func() error {
			found[i] = s.readMember(ctx, member, resources)
			return nil
		})
	}
	err = reads.Wait()
	return slices.Concat(found...), err
}

func (s *Snapshot) readMember(ctx context.Context, member string, resources map[schema.GroupKind]cluster.Served) (found findings) {
	to := works.data(s).toMembers[member]
	byName := func(a, b schema.GroupVersionKind) int { return strings.Compare(a.String(), b.String()) }
	for _, kind := range slices.SortedFunc(maps.Keys(to.kinds), byName) {
		// A handwritten Work may hold a kind that only the member has.
		candidates := karmada.ResourcesFor(kind.Group, kind.Kind)
		if served, isServed := resources[kind.GroupKind()]; isServed {
			candidates = []karmada.Resource{served.Resource}
		}
		for _, resource := range candidates {
			objects := s.client.ObjectsOf(cluster.Served{Resource: resource, Version: kind.Version}).OnMember(member).MetadataOnly()
			err := objects.WithPageTimeout(memberPageTime).Each(ctx, karmada.CopyLabel+"=true", func(copied *policy.Object) {
				copied.Kind = kind.Kind
				if removals := s.Policy.ExcludedOnCopy(copied); len(removals) > 0 && !to.withKeys[keyOf(kind, copied)] {
					found = append(found, keysOnMember(member, resource, copied, removals))
				}
			}, nextPage)
			if err != nil && !lacksResource(err) {
				f := unknown(fmt.Sprintf("the copies on member %q were not checked", member), err)
				f.Members = []string{member}
				return append(found, f)
			}
		}
	}
	return found
}

// lacksResource tells a member's own 404 from that of Karmada's proxy, which names the Cluster or Secret that it misses.
func lacksResource(err error) bool {
	status, found := errors.AsType[*apierrors.StatusError](err)
	if !found || !apierrors.IsNotFound(err) {
		return false
	}
	details := status.ErrStatus.Details
	return details == nil || details.Name == ""
}

func keysOnMember(member string, resource karmada.Resource, copied *policy.Object, removals []policy.Edit) Finding {
	var patch struct {
		Metadata map[policy.Field]map[string]*string `json:"metadata"`
	}
	patch.Metadata = map[policy.Field]map[string]*string{}
	var keys []string
	for _, removal := range removals {
		if patch.Metadata[removal.Field] == nil {
			patch.Metadata[removal.Field] = map[string]*string{}
		}
		patch.Metadata[removal.Field][removal.Key] = nil
		keys = append(keys, removal.Key)
	}
	text, _ := json.Marshal(patch) // Strings always encode.
	f := about(copied,
		fmt.Sprintf("has %s on %s, though Karmada does not send that; the Application that it names can still delete it", message.Enumerate(keys), member),
		"delete that Application with --cascade=false; then set MEMBER_KUBECONFIG, and run: "+
			patchCommand(resource, copied.Namespace, []string{copied.Name}, string(text))+" --kubeconfig "+memberKubeconfig)
	f.Members = []string{member}
	return f
}
