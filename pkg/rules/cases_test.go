package rules_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// ruleCase is one request, and all that one phase of admission says to it.
type ruleCase struct {
	// config, object and old are YAML. Without object, the request is a deletion.
	config, object, old string
	// resource is needed only where it is not that of the table.
	resource karmada.Resource
	user     string
	// shape is the name and options of a deletion, in YAML.
	shape   string
	lookups policy.Lookups
	// held names the members that the guard knows to be.
	held []string

	// warnings include one for each edit.
	warnings []string
	refusal  string
	// patched is the object after the decision's Patch, in YAML. It is empty if there is none. Edits are not applied.
	patched string
	// released is true if the Work loses Karmada's finalizer.
	released bool
	// webhook is the suffix of the rule's second webhook, if that is the one to be called.
	webhook policy.Rule
	// noCall is true if the API server would not ask the guard at all.
	noCall bool
}

type phase struct {
	// read is the handler's own decoder for the phase, so that a field which it drops fails a case.
	read     func([]byte) (decode.Review, error)
	decide   func(*policy.Policy, policy.Request) policy.Decision
	webhooks func(mutators, validators []rules.Webhook) []rules.Webhook
}

var (
	mutation   = phase{decode.MutatingReview, rules.Mutate, func(mutators, _ []rules.Webhook) []rules.Webhook { return mutators }}
	validation = phase{decode.AdmissionReview, rules.Validate, func(_, validators []rules.Webhook) []rules.Webhook { return validators }}
)

func (ph phase) run(t *testing.T, rule policy.Rule, resource karmada.Resource, cases map[string]ruleCase) {
	ph.runFor(t, rule, rule, resource, cases)
}

// runFor is for a rule whose decisions count under another name.
func (ph phase) runFor(t *testing.T, rule, countsAs policy.Rule, resource karmada.Resource, cases map[string]ruleCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			p := load(t, c.config)
			if state, known := c.lookups.(policy.State); known {
				p.Discovered = state.Discovered
				p = p.WithTreesOf(state.Namespaces)
			}
			p.Held = c.held
			c.resource = cmp.Or(c.resource, resource)
			body := c.review(t)
			review, err := ph.read(body)
			require.NoError(t, err)
			if review.Lookups = c.lookups; c.lookups == nil {
				review.Lookups = policy.State{}
			}

			decision := ph.decide(p, review.Request)
			assert.Equal(t, c.refusal, decision.Refusal)
			assert.Equal(t, c.warnings, slices.Concat(decision.Warnings))
			assert.Equal(t, c.released, decision.Release != nil, "whether the Work is released")
			c.assertPatched(t, decision.Patch)
			if c.refusal != "" || c.warnings != nil {
				assert.Equal(t, countsAs, decision.Rule)
			}
			assert.Equal(t, c.noCall, !slices.ContainsFunc(ph.webhooks(rules.Webhooks(p)), func(w rules.Webhook) bool {
				covered := slices.ContainsFunc(w.Requests, func(m rules.ResourceRule) bool {
					return m.Resource == c.resource || m.Resource == karmada.AnyNamespaced
				})
				return w.Rule == rule+c.webhook && covered && holds(t, w.Condition, body)
			}), "whether the API server spares the call")
		})
	}
}

func (c ruleCase) assertPatched(t *testing.T, operations []policy.PatchOperation) {
	if c.patched == "" {
		assert.Empty(t, operations)
		return
	}
	text, err := json.Marshal(operations)
	require.NoError(t, err)
	patch, err := jsonpatch.DecodePatch(text)
	require.NoError(t, err)
	object, err := yaml.YAMLToJSON([]byte(c.object))
	require.NoError(t, err)
	object, err = patch.Apply(object)
	require.NoError(t, err)
	assert.YAMLEq(t, c.patched, string(object))
}

func (c ruleCase) review(t *testing.T) []byte {
	operation := policy.Update
	if c.object == "" {
		operation = policy.Delete
	} else if c.old == "" {
		operation = policy.Create
	}
	body, err := yaml.YAMLToJSON(fmt.Appendf(nil, `{apiVersion: admission.k8s.io/v1, kind: AdmissionReview, request: {uid: one, operation: %s,
		resource: {group: %q, resource: %q}, userInfo: {username: %q}, object: %s, oldObject: %s, %s}}`,
		operation, c.resource.Group, c.resource.Name, c.user, cmp.Or(c.object, "null"), cmp.Or(c.old, "null"), c.shape))
	require.NoError(t, err)
	// The API server sends the fields in this type's order, and the decoder skips more when it knows the resource.
	var typed admissionv1.AdmissionReview
	require.NoError(t, json.Unmarshal(body, &typed))
	body, err = json.Marshal(typed)
	require.NoError(t, err)
	return body
}

// test/property runs the conditions with the API server's own code, which takes far longer to start.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.OptionalTypes(), ext.Strings(),
		cel.Variable("request", cel.DynType), cel.Variable("object", cel.DynType), cel.Variable("oldObject", cel.DynType))
})

func holds(t *testing.T, condition string, review []byte) bool {
	return evaluate(t, condition, review) == types.True
}

func evaluate(t *testing.T, expression string, review []byte) ref.Val {
	var body struct{ Request *structpb.Struct }
	require.NoError(t, json.Unmarshal(review, &body))
	env, err := environment()
	require.NoError(t, err)
	parsed, issues := env.Parse(expression)
	require.NoError(t, issues.Err())
	program, err := env.Program(parsed)
	require.NoError(t, err)
	fields := body.Request.GetFields()
	result, _, err := program.Eval(map[string]any{"request": body.Request, "object": fields["object"], "oldObject": fields["oldObject"]})
	require.NoError(t, err)
	return result
}

func load(t *testing.T, settings string) *policy.Policy {
	path := filepath.Join(t.TempDir(), "config.yaml")
	require.NoError(t, os.WriteFile(path, []byte("apiVersion: karmada-guard.io/v1alpha1\nkind: GuardConfiguration\n"+settings), 0o600))
	p, err := config.Load(path)
	require.NoError(t, err)
	return p
}

func parse(t *testing.T, object string) *policy.Object {
	body, err := yaml.YAMLToJSON([]byte(object))
	require.NoError(t, err)
	parsed, err := decode.Object(body)
	require.NoError(t, err)
	return parsed
}

type keys = map[string]string

// namespace takes the rest of the metadata in YAML's flow style.
func namespace(name, metadata string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %q, %s}}", name, metadata)
}

func work(manifests string) string {
	return "{kind: Work, metadata: {namespace: karmada-es-tokyo, name: web}, spec: {workload: {manifests: [" + manifests + "]}}}"
}

func byName(namespaces ...*policy.Object) map[string]*policy.Object {
	found := map[string]*policy.Object{}
	for _, namespace := range namespaces {
		found[namespace.Name] = namespace
	}
	return found
}

func subNamespace(name, parent string) *policy.Object {
	return &policy.Object{Name: name, Labels: keys{rules.AccurateParent: parent}}
}

// unreachable fails every lookup.
type unreachable struct{ policy.State }

var errTimeout = errors.New("timed out")

func (unreachable) ClusterIsLive(string) (bool, error)                { return false, errTimeout }
func (unreachable) JoinedThrough(string) ([]string, error)            { return nil, errTimeout }
func (unreachable) SystemAccounts(string) ([]string, error)           { return nil, errTimeout }
func (unreachable) Namespace(string) (*policy.Object, error)          { return nil, errTimeout }
func (unreachable) Labelled(string, string) ([]*policy.Object, error) { return nil, errTimeout }
func (unreachable) Remembered() (policy.Discovered, error)            { return policy.Discovered{}, errTimeout }
func (unreachable) Hierarchy(string) (policy.Declaration, error) {
	return policy.Declaration{}, errTimeout
}

func (unreachable) SubNamespace(string, string) (policy.Declaration, error) {
	return policy.Declaration{}, errTimeout
}

func (unreachable) Cluster(string) (*karmada.Cluster, error)   { return nil, errTimeout }
func (unreachable) ReferredTo(karmada.Reference) (bool, error) { return false, errTimeout }

func (unreachable) Work(karmada.Reference) (*policy.Object, error) { return nil, errTimeout }

func (unreachable) Binding(karmada.Reference) (*policy.Object, error) { return nil, errTimeout }

func (unreachable) WorksOf(*policy.Object, string) ([]*policy.Object, error) { return nil, errTimeout }

func (unreachable) MissingClusters([]string) (_, _ []string, _ error) { return nil, nil, errTimeout }
