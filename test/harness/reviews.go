package harness

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/test/recordings"
)

// Padded returns the Work in JSON, grown to about that size with one long string or with many small fields.
func Padded(work []byte, size int, smallFields bool) []byte {
	missing := max(0, size-len(work))
	padding := `"` + strings.Repeat("x", missing) + `"`
	if smallFields {
		var fields strings.Builder
		for i := 0; fields.Len() < missing; i++ {
			fmt.Fprintf(&fields, `{"name":"VAR_%d","value":"%d"},`, i, i)
		}
		padding = "[" + fields.String() + "{}]"
	}
	return bytes.Replace(work, []byte(`"manifests":[{`), []byte(`"manifests":[{"padding":`+padding+`,`), 1)
}

// WorkReview is a recorded update that needs a patch, with both versions of the Work padded.
func WorkReview(size int, smallFields bool) ([]byte, error) {
	return review("work.update.deployment", func(work []byte) []byte { return Padded(work, size, smallFields) })
}

// NamespaceReview is a recorded update of "demo", which needs a patch if that is managed.
func NamespaceReview() ([]byte, error) {
	return review("namespace.update.empty-patch", func(namespace []byte) []byte { return namespace })
}

// DeletionReview is a recorded deletion of "demo", which is refused if that is managed.
func DeletionReview() ([]byte, error) {
	return review("namespace.delete.install-namespace", func(namespace []byte) []byte { return namespace })
}

func review(name string, edit func([]byte) []byte) ([]byte, error) {
	request, err := recordings.Request("karmada/control-plane." + name)
	if err != nil {
		return nil, err
	}
	for _, raw := range []*[]byte{&request.Object.Raw, &request.OldObject.Raw} {
		if *raw == nil {
			continue
		}
		var compact bytes.Buffer
		if err := json.Compact(&compact, *raw); err != nil {
			return nil, err
		}
		*raw = edit(compact.Bytes())
	}
	return json.Marshal(admissionv1.AdmissionReview{TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"}, Request: request})
}

// Caller posts reviews straight to a webhook server, over HTTP/1.1 as the API server does.
type Caller struct {
	client *http.Client
	tls    *tls.Config
}

// NewCaller trusts the CA, and has a client certificate from it.
func NewCaller(ca *CA) (*Caller, error) {
	config, err := ca.TLSConfig()
	return NewCallerWith(config), err
}

// NewCallerWith uses that TLS config.
func NewCallerWith(config *tls.Config) *Caller {
	return &Caller{tls: config, client: &http.Client{Timeout: Patience, Transport: &http.Transport{TLSClientConfig: config, MaxIdleConnsPerHost: 256}}}
}

// Unbuffered returns a Caller that encrypts a review only as the server reads it. On loopback, the kernel
// takes megabytes at once, so a sender would spend the server's cores on reviews that are never read.
func (c *Caller) Unbuffered() *Caller {
	dialer := net.Dialer{Control: func(_, _ string, socket syscall.RawConn) (err error) {
		limit := func(fd uintptr) { err = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, 16<<10) }
		controlErr := socket.Control(limit)
		return errors.Join(controlErr, err)
	}}
	unbuffered := NewCallerWith(c.tls)
	unbuffered.client.Transport.(*http.Transport).DialContext = dialer.DialContext
	return unbuffered
}

// Disconnect closes idle connections.
func (c *Caller) Disconnect() { c.client.CloseIdleConnections() }

// Mutate returns the answer, or an error for any status but 200.
func (c *Caller) Mutate(address string, review []byte) ([]byte, error) {
	return c.post(context.Background(), "https://"+address+"/mutate", review)
}

// Validate posts a review as anyone who reaches the port could.
func (c *Caller) Validate(address string, review []byte) ([]byte, error) {
	return c.post(context.Background(), "https://"+address+"/validate", review)
}

func (c *Caller) post(ctx context.Context, url string, review []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(review))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", response.Status, answer)
	}
	return answer, err
}

// MutateWithin gives up as the API server does, and says so beforehand as it does.
func (c *Caller) MutateWithin(ctx context.Context, address string, review []byte, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_, err := c.post(ctx, "https://"+address+"/mutate?timeout="+timeout.String(), review)
	return err
}

// Stall announces a review of that length, sends only the first part, and leaves the connection open.
func (c *Caller) Stall(address string, announced, sent int) (*tls.Conn, error) {
	connection, err := tls.Dial("tcp", address, c.tls)
	if err != nil {
		return nil, err
	}
	// The server may not be reading yet, so this can block until the connection closes.
	go fmt.Fprintf(connection, "POST /mutate HTTP/1.1\r\nHost: guard\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%*s", announced, sent, "")
	return connection, nil
}
