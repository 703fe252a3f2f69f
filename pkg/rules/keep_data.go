package rules

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// KeepData lists each member of a data binding in an entry of requiredBy. Karmada delivers to every
// member that an entry lists, so the copy stays when the workload leaves, even while the guard is down.
const KeepData policy.Rule = "keep-data"

const causeKeepData = "protection.keepData"

func keepsData(p *policy.Policy) bool { return p.OnControlPlane() && p.Protection.KeepData }

var keepData = rule{
	name:     KeepData,
	requests: when(keepsData, requestsFor(writes, karmada.Bindings[:]...)...),
	// It fails open, and the leader makes up for what it has missed. Only a write that would do harm by then must wait.
	mutating: &phase{
		condition: fixed(needsEntryPatchCEL()),
		second: &secondWebhook{
			suffix: "-at-risk", condition: fixed(match.Any(wouldLoseUnlistedCopyCEL(), wouldStartKeptCopyCEL())), failClosed: true,
		},
		decide: updateEntry,
	},
}

func updateEntry(_ *policy.Policy, r policy.Request) policy.Decision {
	binding := r.Object
	if binding.Name == "" || !MayBeData(bindingOf(binding).TemplateKind()) {
		return policy.Decision{}
	}
	members := EntryFor(binding, true)
	// A binding that the leader has yet to reach may be losing a member in this very write.
	if r.Old != nil && HoldsData(binding.Binding) && !binding.Unlocked() {
		members = sortedSet(members, bindingOf(r.Old).Members())
	}
	// The times alone are left to the leader.
	if len(listPatch(binding, members))+len(evictionPatch(binding.Binding, members)) == 0 {
		return policy.Decision{}
	}
	return policy.Decision{Patch: EntryPatch(binding, members, ""), Cause: causeKeepData}
}

func templateFieldCEL(field string) string {
	return "object.?spec.?resource.?" + field + `.orValue("")`
}

// isKindCEL takes the expressions for an object's apiVersion and kind.
func isKindCEL(apiVersion, kind string, among ...schema.GroupKind) string {
	var terms []string
	for _, k := range among {
		inGroup := apiVersion + ` == "v1"`
		if k.Group != "" {
			inGroup = fmt.Sprintf("%s.startsWith(%s)", apiVersion, match.Quote(k.Group+"/"))
		}
		terms = append(terms, match.All(kind+" == "+match.Quote(k.Kind), inGroup))
	}
	return match.Any(terms...)
}

func bindsCEL(kinds ...schema.GroupKind) string {
	return isKindCEL(templateFieldCEL("apiVersion"), templateFieldCEL("kind"), kinds...)
}

var (
	hasReplicasCEL = match.Any("object.?spec.?replicas.orValue(0) > 0",
		specListCEL("object", "components")+".exists(c, c.?replicas.orValue(0) > 0)")
	listedCEL = listedInCEL("object")
)

// isOwnEntryCEL tests the entry e of requiredBy.
const isOwnEntryCEL = `e.?name.orValue("") == object.metadata.?name.orValue("?")`

// listedInCEL is the names in the guard's entry.
func listedInCEL(object string) string {
	return "(" + specListCEL(object, "requiredBy") + ".filter(e, " + isOwnEntryCEL + ") + [{}])[0].?clusters.orValue([]).map(c, c.name)"
}

func needsEntryPatchCEL() string {
	hasEntry := specListCEL("object", "requiredBy") + ".exists(e, " + isOwnEntryCEL + ")"
	lacksMemberOf := func(object string) string {
		unlisted := ".exists(c, !(c.name in listed))"
		requirements := specListCEL(object, "requiredBy")
		tooMany := fmt.Sprintf("(size(listed) + 10) * (size(listed) + 10) * (size(%s) + 1) > %d", requirements, maxComparisons)
		return match.Any(tooMany, specListCEL(object, "clusters")+unlisted,
			fmt.Sprintf("%s.exists(e, %s && e.?clusters.orValue([])%s)", requirements, match.Not(isOwnEntryCEL), unlisted))
	}
	purgesListed := specListCEL("object", "gracefulEvictionTasks") +
		`.exists(t, t.?purgeMode.orValue("") == ` + match.Quote(karmada.PurgeDirectly) + " && t.fromCluster in listed)"
	isOutdated := match.Let("listed", listedCEL,
		match.Any(lacksMemberOf("object"), match.All("oldObject != null", lacksMemberOf("oldObject")), purgesListed))

	isIdle := match.All("object.?spec.?placement.hasValue()", match.Not(hasReplicasCEL))
	shouldBeKept := match.All(match.Any(match.Not(bindsCEL(statefulSet)), isIdle), isLockedNowCEL)
	// The kind comes first, so that any other binding costs one test.
	return match.All(bindsCEL(append([]schema.GroupKind{statefulSet}, dataKinds...)...),
		fmt.Sprintf("(%s ? %s : %s)", shouldBeKept, isOutdated, hasEntry))
}

// wouldLoseUnlistedCopyCEL is true if data that has arrived while the guard was down would leave again. It is false for
// a write that also brings the data to a further member, since a workload that has moved there cannot start without it.
func wouldLoseUnlistedCopyCEL() string {
	// Each of before and now holds one list of names for spec.clusters, and one for each entry.
	nameLists := func(object string) string {
		return fmt.Sprintf("([%s] + %s.map(e, e.?clusters.orValue([]))).map(l, l.map(c, c.name))",
			specListCEL(object, "clusters"), specListCEL(object, "requiredBy"))
	}
	const (
		withinCostLimit = "[before, now].all(lists, size(lists) <= 20 && lists.all(l, size(l) * size(lists) <= 400))"
		dropsUnlisted   = "before.exists(l, l.exists(name, !(name in listed) && !now.exists(other, name in other)))"
		gainsNone       = "now.all(l, l.all(name, before.exists(other, name in other)))"
	)
	return match.All(bindsCEL(dataKinds...), "oldObject != null", isLockedNowCEL,
		"size("+specListCEL("object", "gracefulEvictionTasks")+") == 0",
		match.Let("before", nameLists("oldObject"), match.Let("now", nameLists("object"), match.Let("listed", listedInCEL("oldObject"),
			match.All(withinCostLimit, dropsUnlisted, gainsNone)))))
}

// wouldStartKeptCopyCEL is true if a StatefulSet would run where it was kept and where it is placed.
// Karmada 1.12 and 1.13 give a Duplicated one its full replicas on each listed member.
func wouldStartKeptCopyCEL() string {
	isDuplicated := `object.?spec.?placement.?replicaScheduling.?replicaSchedulingType.orValue("") != "Divided"`
	// From 1.16, a binding that is scaled up has no member for a moment, and that is no fault.
	isUnschedulable := `object.?status.?conditions.orValue([]).exists(c, c.type == "Scheduled" && c.status == "False")`
	listsAnother := match.Let("listed", listedCEL, match.Let("scheduled", stillScheduledCEL, match.Any(
		fmt.Sprintf("size(listed) * size(scheduled) > %d", maxComparisons), "listed.exists(name, !(name in scheduled))")))
	return match.All(bindsCEL(statefulSet), hasReplicasCEL, isDuplicated,
		match.Any("size("+newTargetsCEL+") > 0", isUnschedulable), listsAnother)
}
