package harness

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// Proxy stands in for a Service: it spreads connections over its backends.
// Like kube-proxy, it leaves open connections alone when a backend is removed.
type Proxy struct {
	// Connections counts those made so far, each of which is a TLS handshake.
	Connections atomic.Int64

	listener net.Listener
	// route returns the backends for a new connection.
	route func(client net.Conn) []string

	backends atomic.Pointer[[]string]
	open     sync.Map
}

type halfCloser interface{ CloseWrite() error }

// StartProxy listens on a free loopback port.
func StartProxy(backends ...string) (*Proxy, error) {
	p := &Proxy{}
	p.SetBackends(backends...)
	p.route = func(net.Conn) []string { return *p.backends.Load() }
	return p, p.listen("tcp", "127.0.0.1:0")
}

// StartEgressProxy takes an API server's outgoing connections on a Unix socket,
// so that a Service's name or address can lead to processes on loopback.
func StartEgressProxy(socket string, backendsFor func(target string) []string) (*Proxy, error) {
	p := &Proxy{route: func(client net.Conn) []string {
		request, err := http.ReadRequest(bufio.NewReader(client))
		if err != nil {
			return nil
		}
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		return backendsFor(request.RequestURI)
	}}
	return p, p.listen("unix", socket)
}

func (p *Proxy) listen(network, address string) (err error) {
	if p.listener, err = net.Listen(network, address); err != nil {
		return err
	}
	go func() {
		for {
			client, err := p.listener.Accept()
			if err != nil {
				return
			}
			go p.forward(client)
		}
	}()
	return nil
}

// Address is where the proxy listens.
func (p *Proxy) Address() string { return p.listener.Addr().String() }

// SetBackends says where new connections go.
func (p *Proxy) SetBackends(backends ...string) { p.backends.Store(&backends) }

// Disconnect ends every connection, and returns once each client has noticed,
// so that its next call makes a new handshake.
func (p *Proxy) Disconnect() {
	for client, closed := range p.open.Range {
		_ = client.(halfCloser).CloseWrite()
		select {
		case <-closed.(chan struct{}):
		case <-time.After(time.Second):
		}
	}
}

// Close stops the proxy.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.Disconnect()
}

func (p *Proxy) forward(client net.Conn) {
	closed := make(chan struct{})
	p.open.Store(client, closed)
	defer close(closed)
	defer p.open.Delete(client)
	defer client.Close()

	backends := p.route(client)
	if len(backends) == 0 {
		return
	}
	backend, err := net.Dial("tcp", backends[int(p.Connections.Add(1))%len(backends)])
	if err != nil {
		return
	}
	defer backend.Close()
	go func() {
		_, _ = io.Copy(client, backend)
		_ = client.(halfCloser).CloseWrite()
	}()
	_, _ = io.Copy(backend, client)
}
