package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/report"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// The ways in which the guard can do less than its config asks.
const (
	missingRights         = "missing-rights"
	oversizedCondition    = "oversized-condition"
	contestedRegistration = "contested-registration"
	badConfig             = "bad-config"
)

const reviewPeriod = 10 * time.Second

type lackedRights struct {
	user  string
	verbs []string
}

func (s *server) missing() []string {
	if lacked := s.missingRights.Load(); lacked != nil {
		return lacked.verbs
	}
	return nil
}

func (s *server) reviewRights(ctx context.Context) {
	lacking := logging.Trouble{Log: s.log, Failing: "the guard lacks rights; apply 'karmada-guard print rbac' again", Recovered: "the guard has its rights again"}
	failing := logging.Trouble{Log: s.log, Failing: "cannot review the guard's own rights", Recovered: "reviewing the guard's own rights again"}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		missing, err := s.client.MissingRights(ctx, cluster.Rules(s.policy.Current(), s.Endpoint != nil), s.LeaseNamespace)
		if ctx.Err() != nil {
			return
		}
		if failing.Report(err); err != nil {
			return
		}
		var lacked *lackedRights
		if len(missing) > 0 {
			lacked, err = &lackedRights{s.client.User(ctx), missing}, errors.New("may not "+policy.Enumerate(missing))
		}
		s.missingRights.Store(lacked)
		lacking.Report(err)
	}, reviewPeriod)
}

func (s *server) logUncovered(ctx context.Context) {
	trouble := logging.Trouble{Log: s.log, Failing: "the match conditions cannot hold every discovered name", Recovered: "every managed namespace is covered again"}
	wait.UntilWithContext(ctx, func(context.Context) {
		var err error
		if unlabelled, ancestors := s.policy.Current().Uncovered(s.Items()); len(unlabelled)+len(ancestors) > 0 {
			err = fmt.Errorf("%d managed namespaces are open until they are labelled, and %d ancestors while the guard is down; a pattern in the config can replace many names", len(unlabelled), len(ancestors))
		}
		trouble.Report(err)
	}, reviewPeriod)
}

func describeOversized(rules []string) string {
	return "the match condition of " + policy.Enumerate(rules) + " is too long, so the guard is called for every such request, and fails open"
}

// report leaves out what status can see for itself.
func (s *server) report() report.Report {
	r := report.Report{Version: s.Version, Config: s.policy.Current().Hash}
	add := func(problem, detail, remedy string) {
		r.Problems = append(r.Problems, report.Problem{Problem: problem, Detail: detail, Remedy: remedy})
	}
	if s.policy.stale.Load() {
		add(badConfig, "the leader cannot load its config file, so the last good one is in force and a new pod would not start", "correct the file; the leader's log names the fault")
	}
	if lacked := s.missingRights.Load(); lacked != nil {
		add(missingRights, "the guard may not "+policy.Enumerate(lacked.verbs)+", so rules refuse or pass unchecked, and repairs fail",
			fmt.Sprintf("run: karmada-guard print rbac --user %s --leader-election-namespace %s --register=%t | kubectl apply -f -",
				policy.ShellWord(lacked.user), policy.ShellWord(s.LeaseNamespace), s.Endpoint != nil))
	}
	if rival := s.keeper.Rival(); rival != "" {
		add(contestedRegistration, fmt.Sprintf("field manager %q keeps editing the webhook configurations, and the guard puts them back up to a minute later", rival),
			"have that controller leave the webhook configurations named karmada-guard alone")
	}
	return r
}
