//go:build e2e

// Package e2e tests the built guard on a real Karmada with two members, which the user supplies.
package e2e

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// scenario is one promise of the product. It sets the guard and the members up as it needs them, so it can run alone.
type scenario struct {
	name string
	run  func(*fleet)
	// needsCommand is set if it asks the user's command for something.
	needsCommand bool
}

var scenarios = []scenario{
	{name: "adoption", run: adoption},
	{name: "custom namespaces", run: customNamespaces},
	{name: "excluded keys", run: excludedKeys},
	{name: "install on a running fleet", run: installOnARunningFleet},
	{name: "harmless override policies", run: harmlessOverridePolicies},
	{name: "harmful override policies", run: harmfulOverridePolicies},
	{name: "refused override policies", run: refusedOverridePolicies},
	{name: "own objects", run: ownObjects},
	{name: "ordinary work", run: ordinaryWork},
	{name: "guard killed", run: guardKilled},
	{name: "twenty moves with the guard killed", run: twentyMoves},
	{name: "a move with a pattern", run: moveWithAPattern},
	{name: "keeping data", run: keepingData},
	{name: "keeping data with the guard killed", run: keepingDataUnguarded},
	{name: "a deletion that waits through Karmada's restart", run: deletionThroughARestart, needsCommand: true},
	{name: "a kept StatefulSet", run: keptStatefulSet},
	{name: "deleting kept data", run: deletingKeptData},
	{name: "keeping data through an unjoin", run: keepingDataThroughAnUnjoin},
	{name: "ceasing to keep data", run: ceasingToKeepData},
	{name: "accidents", run: accidents},
	{name: "a Helm release", run: helmRelease},
	{name: "listed objects in a namespace or of a CRD", run: listedContents},
	{name: "deleting the CRD of Works", run: deletingTheWorkCRD, needsCommand: true},
	{name: "placement", run: placementAccidents},
	{name: "removing an add-on", run: removingAnAddOn},
	{name: "unjoin while a placement is kept", run: unjoinWhileAPlacementIsKept},
	{name: "an operator on the host", run: operatorOnTheHost},
	{name: "failover", run: failover, needsCommand: true},
	{name: "unjoin of the only member", run: unjoinOfTheOnlyMember},
	{name: "holding a member", run: holdingAMember},
	{name: "taking a member back", run: takingAMemberBack, needsCommand: true},
	{name: "a pull member", run: pullMember, needsCommand: true},
	{name: "pause", run: pauseAndResume},
	{name: "moving an app onto Karmada", run: movingAnAppOntoKarmada},
	{name: "unjoin and rejoin", run: unjoinAndRejoin},
	{name: "status of a damaged fleet", run: statusOfADamagedFleet},
	{name: "status with the Cluster API down", run: clusterAPIOutage, needsCommand: true},
	{name: "status through ordinary work", run: statusThroughOrdinaryWork},
	{name: "status of copies that are not applied", run: statusOfUnappliedCopies},
	{name: "status through 200 deliveries and moves", run: statusThroughManyDeliveries},
	{name: "random operations", run: randomOperations, needsCommand: true},
}

// leftOut is printed last, where it is seen.
var leftOut []string

func TestMain(m *testing.M) {
	code := m.Run()
	if len(leftOut) > 0 {
		fmt.Printf("Left out, since %s is not set: %s\n", commandVariable, strings.Join(leftOut, "; "))
	}
	os.Exit(code)
}

// start takes the fleet over until the test ends.
func start(t *testing.T) *fleet {
	given, err := readSettings()
	require.NoError(t, err)
	// An interrupt fails the scenario, and the fleet is then put back.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	t.Cleanup(stop)
	f := connect(ctx, t, given)
	f.releaseDeletedClaims()
	f.takeOver()
	return f
}

func TestKarmada(t *testing.T) {
	f := start(t)
	for _, s := range scenarios {
		if s.needsCommand && f.command == "" {
			leftOut = append(leftOut, s.name)
			continue
		}
		// After a failure the fleet may be broken, and the next failures would only mislead.
		if !t.Run(s.name, func(t *testing.T) { f.runScenario(t, s) }) {
			return
		}
	}
}

func (f *fleet) runScenario(t *testing.T, s scenario) {
	f = f.in(t)
	// A deferred call comes before the scenario's clean-up, which would remove the evidence.
	defer func() {
		if t.Failed() {
			f.explain()
		}
	}()
	s.run(f)
}
