package server

import (
	"bytes"
	"crypto/tls"
	"io"
	"net"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestABusyConnectionDoesNotGrowItsReceiveBuffer(t *testing.T) {
	withCertificate := httptest.NewTLSServer(nil)
	defer withCertificate.Close()
	var certificates certificates
	certificates.serving.Store(&keyPair{Certificate: withCertificate.TLS.Certificates[0]})
	options, err := serverOptions(Options{WebhookAddress: ":9443"}, &certificates)
	require.NoError(t, err)
	var config tls.Config
	for _, apply := range options.TLSOpts {
		apply(&config)
	}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &config)
	require.NoError(t, err)
	defer listener.Close()

	const size = 32 << 20
	go func() {
		if response, err := withCertificate.Client().Post("https://"+listener.Addr().String(), "", bytes.NewReader(make([]byte, size))); err == nil {
			response.Body.Close()
		}
	}()
	connection, err := listener.Accept()
	require.NoError(t, err)
	defer connection.Close()
	_, err = io.CopyN(io.Discard, connection, size)
	require.NoError(t, err)

	socket, err := connection.(*tls.Conn).NetConn().(*net.TCPConn).File()
	require.NoError(t, err)
	defer socket.Close()
	buffer, err := unix.GetsockoptInt(int(socket.Fd()), unix.SOL_SOCKET, unix.SO_RCVBUF)
	require.NoError(t, err)
	assert.LessOrEqual(t, buffer, 2*receiveBufferBytes)
}
