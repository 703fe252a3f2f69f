package server

import (
	"container/list"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	// Each pending connection costs some 50 KiB.
	maxPending = 400
	// minAge keeps a batch from the backlog from pushing out its own first ones. With more, the backlog itself would grow.
	minAge = 100 * time.Millisecond
)

type pendingConnection struct {
	conn     *tls.Conn
	accepted time.Time
}

// pendingConnections bounds those that have yet to send a request. A refused review closes its
// connection, so an overloaded caller opens thousands, and is slow to finish their handshakes.
type pendingConnections struct {
	dropped func()

	mu      sync.Mutex
	byAge   list.List
	entries map[net.Conn]*list.Element
}

func newPendingConnections(dropped func()) *pendingConnections {
	return &pendingConnections{dropped: dropped, entries: map[net.Conn]*list.Element{}}
}

// track closes the oldest to make room. For a new connection it runs in the accepting loop, so its wait slows that down.
func (p *pendingConnections) track(conn net.Conn, state http.ConnState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if state != http.StateNew {
		p.forget(conn)
		return
	}
	for p.byAge.Len() >= maxPending {
		oldest := p.byAge.Front().Value.(pendingConnection)
		if time.Since(oldest.accepted) < minAge {
			p.mu.Unlock()
			time.Sleep(time.Millisecond)
			p.mu.Lock()
			continue
		}
		p.forget(oldest.conn)
		// Closing the TLS connection itself would wait for its handshake.
		_ = oldest.conn.NetConn().Close()
		p.dropped()
	}
	p.entries[conn] = p.byAge.PushBack(pendingConnection{conn.(*tls.Conn), time.Now()})
}

func (p *pendingConnections) forget(conn net.Conn) {
	if entry, found := p.entries[conn]; found {
		p.byAge.Remove(entry)
		delete(p.entries, conn)
	}
}
