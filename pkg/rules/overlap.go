package rules

import (
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Exception is a further match condition, which is false for the requests that another webhook takes.
// It is not part of the webhook's own, since the API server limits the length and cost of each expression.
type Exception struct {
	TakenBy   policy.Rule
	Condition string
}

// exceptionRoom keeps the largest webhook configuration within etcd's limit.
// An exception that is left out costs only a second call.
const exceptionRoom = 3 * match.MaxLength

// withExceptions lets no request reach two of the webhooks. Each call runs every rule,
// so a second one would decide, count and log the same request again.
func withExceptions(webhooks []Webhook) []Webhook {
	byPrecedence := make([]*Webhook, len(webhooks))
	for i := range webhooks {
		byPrecedence[i] = &webhooks[i]
	}
	slices.SortStableFunc(byPrecedence, func(a, b *Webhook) int { return a.rank() - b.rank() })

	room := exceptionRoom
	for i, w := range byPrecedence {
		for _, taker := range byPrecedence[:i] {
			if w.Rule == UnlockRecord && taker.skipsUnlocked {
				continue
			}
			condition := match.Not(match.All(taker.selectsAmongCEL(w), taker.Condition))
			if taker.Condition == "" || condition == match.True || len(condition) > min(room, match.MaxLength) {
				continue
			}
			room -= len(condition)
			w.Exceptions = append(w.Exceptions, Exception{taker.Rule, condition})
		}
	}
	return webhooks
}

// rank is lowest for a webhook that fails closed, which must keep its requests while the guard is down.
func (w *Webhook) rank() int {
	switch {
	case w.FailClosed:
		return 0
	case w.Condition != "":
		return 1
	}
	return 2
}

// isWild is true for the rule that selects the deletion of any namespaced object.
func isWild(m ResourceRule) bool { return m.Resource == karmada.AnyNamespaced }

// wildcardMeets is true if the webhook has a wildcard, and may act on some of those requests through it.
func (w *Webhook) wildcardMeets(m ResourceRule) bool {
	isLeftOut := w.Rule != UnlockRecord && slices.Contains(transientResources, m.Resource)
	return slices.ContainsFunc(w.Requests, isWild) && slices.Contains(m.Operations, policy.Delete) &&
		m.Resource != karmada.Namespaces && mayBeNamespaced(m.Resource) && !isLeftOut
}

// selectsAmongCEL is true for those of the other's requests that the webhook's own rules select too.
func (w *Webhook) selectsAmongCEL(other *Webhook) string {
	byWildcard := match.All(match.Bool(slices.ContainsFunc(other.Requests, w.wildcardMeets)),
		`request.operation == "DELETE"`, hasOldObjectCEL, oldNamespaceCEL+` != ""`)
	selectsAll := !slices.ContainsFunc(other.Requests, isWild)
	requests := slices.DeleteFunc(slices.Clone(other.Requests), isWild)
	for _, own := range w.Requests {
		if !isWild(own) && other.wildcardMeets(own) {
			requests = append(requests, own)
		}
	}
	var anyScope, namespacedOnly []string
	for _, m := range requests {
		for _, kind := range m.requestKinds() {
			i := slices.IndexFunc(w.Requests, func(own ResourceRule) bool {
				return own.Resource == m.Resource && slices.Contains(own.requestKinds(), kind)
			})
			switch {
			case i < 0, w.Requests[i].Namespaced && m.Resource == karmada.Namespaces:
				selectsAll = false
			case w.Requests[i].Namespaced && !m.Namespaced:
				selectsAll = false
				namespacedOnly = append(namespacedOnly, kind)
			default:
				anyScope = append(anyScope, kind)
			}
		}
	}
	if selectsAll {
		return match.True
	}
	inNamespace := `request.?namespace.orValue("") != ""`
	return match.Any(byWildcard, match.In(requestKindCEL, anyScope), match.All(inNamespace, match.In(requestKindCEL, namespacedOnly)))
}

// requestKindCEL gives, in CEL, one of the texts of requestKinds.
const requestKindCEL = `[request.operation, request.resource.group, request.resource.resource, request.?subResource.orValue("")].join("/")`

// requestKinds has a text for each operation on the resource, and on each subresource.
func (m ResourceRule) requestKinds() (kinds []string) {
	for _, operation := range m.Operations {
		for _, subresource := range append([]string{""}, m.Subresources...) {
			kinds = append(kinds, strings.Join([]string{string(operation), m.Resource.Group, m.Resource.Name, subresource}, "/"))
		}
	}
	return kinds
}
