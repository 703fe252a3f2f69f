package harness

import (
	"io"
	"net"
	"slices"
	"sync"
)

// Proxy stands in for a Service: it spreads TCP connections over its backends.
// Like kube-proxy, it leaves open connections alone when a backend is removed.
type Proxy struct {
	listener net.Listener

	mu       sync.Mutex
	backends []string
	next     int
	open     map[net.Conn]bool
}

// StartProxy listens on a free loopback port.
func StartProxy(backends ...string) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener, backends: backends, open: map[net.Conn]bool{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.forward(client)
		}
	}()
	return p, nil
}

// Address is where the proxy listens.
func (p *Proxy) Address() string { return p.listener.Addr().String() }

// SetBackends says where new connections go.
func (p *Proxy) SetBackends(backends ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.backends = slices.Clone(backends)
}

// Disconnect closes every connection, so that the next call makes a new handshake.
func (p *Proxy) Disconnect() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for client := range p.open {
		_ = client.Close()
	}
}

// Close stops the proxy.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.Disconnect()
}

func (p *Proxy) forward(client net.Conn) {
	p.mu.Lock()
	p.open[client] = true
	backends, turn := p.backends, p.next
	p.next++
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.open, client)
		_ = client.Close()
	}()
	if len(backends) == 0 {
		return
	}
	backend, err := net.Dial("tcp", backends[turn%len(backends)])
	if err != nil {
		return
	}
	go func() {
		defer backend.Close()
		_, _ = io.Copy(backend, client)
	}()
	_, _ = io.Copy(client, backend)
}
