package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the Makefile, through the linker.
var version string

func releaseVersion() string {
	if info, found := debug.ReadBuildInfo(); version == "" && found {
		return info.Main.Version
	}
	return version
}

func describeVersion() string {
	return fmt.Sprintf("karmada-guard %s (%s, %s/%s)", releaseVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), describeVersion())
		},
	}
}
