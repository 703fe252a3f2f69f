package cli

import (
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/server"
)

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the webhook server, and keep its webhooks registered",
		Example: `  # Guard a Karmada control plane from a pod in its host cluster
  karmada-guard serve --config config.yaml --cert-dir certs --kubeconfig karmada.config \
    --url https://karmada-guard.karmada-system.svc`,
		Args: cobra.NoArgs,
	}
	var options server.Options
	configFile, endpointFlags, clusterFlags := addConfigFlag(cmd), addEndpointFlags(cmd), addClusterFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&options.CertDir, "cert-dir", "", "folder with tls.crt, tls.key and ca.crt (required)")
	must(cmd.MarkFlagRequired("cert-dir"))
	flags.StringVar(&options.ClientCAFile, "client-ca-file", "", "turn away callers without a certificate from this CA")
	flags.StringVar(&options.WebhookAddress, "webhook-bind-address", ":10250", "address of /mutate and /validate")
	flags.StringVar(&options.ProbeAddress, "health-probe-bind-address", ":8081", "address of /healthz and /readyz; 0 turns them off")
	flags.StringVar(&options.MetricsAddress, "metrics-bind-address", ":8080", "address of /metrics; 0 turns it off")
	flags.StringVar(&options.LeaseNamespace, leaseFlag, "kube-system", "namespace of the guard's Lease, on the guarded API server")
	flags.DurationVar(&options.ShutdownDelay, "shutdown-delay", 5*time.Second, "how long to keep serving after SIGTERM")
	register := flags.Bool("register", true, "keep the webhook configurations and the override policies current; if false, apply 'print registration' and 'print override-policy' yourself")
	logFormat := addChoiceFlag(cmd, "log-format", "", "format of the log, on standard error", "text", "json")
	logLevel := addChoiceFlag(cmd, "log-level", "", "the least severe level to log", "info", "debug", "warn", "error")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options.ConfigFile, options.Version = *configFile, releaseVersion()
		options.LoadKubeconfig = clusterFlags.loadKubeconfig
		if *register {
			endpoint, err := endpointFlags.parse()
			if err != nil {
				return err
			}
			options.Endpoint = &endpoint
		}
		var level slog.Level
		must(level.UnmarshalText([]byte(logLevel.value)))
		log := logging.Setup(cmd.ErrOrStderr(), logFormat.value == "json", level)
		client, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		log.Info("starting", "version", releaseVersion())
		return server.Run(cmd.Context(), options, client, log)
	}
	return cmd
}
