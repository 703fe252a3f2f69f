package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

// must is for errors that only a wrong flag name in this package can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func addConfigFlag(cmd *cobra.Command) *string {
	path := cmd.Flags().String("config", "", "the config file (required)")
	must(cmd.MarkFlagRequired("config"))
	must(cmd.MarkFlagFilename("config", "yaml", "yml", "json"))
	return path
}

func addPublishedConfigFlag(cmd *cobra.Command) *string {
	path := cmd.Flags().String("config", "", "the config file (default: the config that the guard has published in the cluster)")
	must(cmd.MarkFlagFilename("config", "yaml", "yml", "json"))
	return path
}

const leaseFlag = "leader-election-namespace"

// addLeaseFlag is for a command that asks the registration where the Lease is, unless it is told.
func addLeaseFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String(leaseFlag, "", "namespace of the guard's Lease (default: where the guard says, or kube-system)")
}

// choice is a flag with a fixed set of values, of which the first is the default.
type choice struct {
	value   string
	allowed []string
}

func addChoiceFlag(cmd *cobra.Command, name, shorthand, usage string, allowed ...string) *choice {
	c := &choice{value: allowed[0], allowed: allowed}
	cmd.Flags().VarP(c, name, shorthand, usage)
	must(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
	return c
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("must be one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

type endpointFlags struct{ url, service string }

func addEndpointFlags(cmd *cobra.Command) *endpointFlags {
	var f endpointFlags
	cmd.Flags().StringVar(&f.url, "url", "", "where the API server reaches the guard, as https://HOST[:PORT]")
	cmd.Flags().StringVar(&f.service, "service", "", "the Service at which the API server reaches the guard, as NAMESPACE/NAME[:PORT]")
	return &f
}

func (f *endpointFlags) parse() (registration.Endpoint, error) {
	if (f.url == "") == (f.service == "") {
		return registration.Endpoint{}, errors.New("give either --url or --service, to say where the API server reaches the guard")
	}
	flag, text, parse := "--url", f.url, registration.ParseURL
	if f.service != "" {
		flag, text, parse = "--service", f.service, registration.ParseService
	}
	endpoint, err := parse(text)
	if err != nil {
		return endpoint, fmt.Errorf("%s %q: %w", flag, text, err)
	}
	return endpoint, nil
}
