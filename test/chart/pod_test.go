package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// pod is the built binary, run with a pod's own arguments, volumes and
// ServiceAccount. Only paths and ports are mapped, to a folder and to loopback.
type pod struct {
	*harness.Process
	template corev1.PodTemplateSpec
	root     string
	// addresses and volumes are by name.
	addresses map[string]string
	volumes   map[string]map[string][]byte
	ready     bool
}

// releasedBinaries holds, by image, those that are not the built one.
var releasedBinaries = map[string]string{}

func admitPod(ctx context.Context, host *harness.APIServer, spec corev1.PodSpec) error {
	_, err := host.CoreV1().Pods(namespace).Create(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "trial"}, Spec: spec},
		metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	return err
}

// startPod fails while a volume's source is missing, as a pod waits for it.
func startPod(ctx context.Context, host *harness.APIServer, template corev1.PodTemplateSpec) (*pod, error) {
	root, err := os.MkdirTemp(host.Dir, "pod-")
	if err != nil {
		return nil, err
	}
	p := &pod{template: template, root: root, addresses: map[string]string{}, volumes: map[string]map[string][]byte{}}
	if err := errors.Join(admitPod(ctx, host, template.Spec), p.syncVolumes(ctx, host)); err != nil {
		return nil, err
	}

	container := template.Spec.Containers[0]
	var mapping []string
	for _, mount := range container.VolumeMounts {
		mapping = append(mapping, "="+mount.MountPath, "="+filepath.Join(root, mount.Name))
	}
	for _, port := range container.Ports {
		if p.addresses[port.Name], err = harness.FreeAddress(); err != nil {
			return nil, err
		}
		mapping = append(mapping, fmt.Sprintf("=:%d", port.ContainerPort), "="+p.addresses[port.Name])
	}
	binary, err := harness.Binary()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(cmp.Or(releasedBinaries[container.Image], binary))
	for _, arg := range container.Args {
		cmd.Args = append(cmd.Args, strings.NewReplacer(mapping...).Replace(arg))
	}
	// The token's real path is fixed, so it comes by way of a kubeconfig.
	account := filepath.Join(root, "account")
	cmd.Env = []string{"KUBECONFIG=" + account}
	if *template.Spec.AutomountServiceAccountToken {
		if err := writeAccountKubeconfig(ctx, host, template.Spec.ServiceAccountName, account); err != nil {
			return nil, err
		}
	}
	p.Process, err = harness.StartProcess(cmd)
	return p, err
}

func writeAccountKubeconfig(ctx context.Context, host *harness.APIServer, account, path string) error {
	token, err := host.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, account, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"host": {Server: host.Config.Host, CertificateAuthorityData: host.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{account: {Token: token.Status.Token}},
		Contexts:       map[string]*clientcmdapi.Context{"pod": {Cluster: "host", AuthInfo: account}},
		CurrentContext: "pod",
	}, path)
}

// syncVolumes leaves a volume as it is while its source is missing.
func (p *pod) syncVolumes(ctx context.Context, host *harness.APIServer) error {
	var errs []error
	for _, volume := range p.template.Spec.Volumes {
		files, err := volumeFiles(ctx, host, volume)
		if err == nil && !reflect.DeepEqual(files, p.volumes[volume.Name]) {
			p.volumes[volume.Name] = files
			err = harness.Project(filepath.Join(p.root, volume.Name), files)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func volumeFiles(ctx context.Context, host *harness.APIServer, volume corev1.Volume) (map[string][]byte, error) {
	files := map[string][]byte{}
	if volume.ConfigMap != nil {
		configMap, err := host.CoreV1().ConfigMaps(namespace).Get(ctx, volume.ConfigMap.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) && volume.ConfigMap.Optional != nil && *volume.ConfigMap.Optional {
			return files, nil
		}
		for name, text := range configMap.Data {
			files[name] = []byte(text)
		}
		return files, err
	}
	secret, err := host.CoreV1().Secrets(namespace).Get(ctx, volume.Secret.SecretName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) && volume.Secret.Optional != nil && *volume.Secret.Optional {
		return files, nil
	}
	if volume.Secret.Items == nil {
		return secret.Data, err
	}
	for _, item := range volume.Secret.Items {
		files[item.Path] = secret.Data[item.Key]
	}
	return files, err
}
