package server

import (
	"crypto/tls"
	"net"
)

// receiveBufferBytes bounds what the kernel holds of a review that waits its turn. Linux allows twice as much.
// Left alone, it takes in each whole review, and charges that to the pod's memory limit.
const receiveBufferBytes = 64 << 10

// limitReceiveBuffers acts in the handshake, which is where controller-runtime's server shows a connection.
func limitReceiveBuffers(config *tls.Config) {
	getCertificate := config.GetCertificate
	config.GetCertificate = func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		if socket, isTCP := hello.Conn.(*net.TCPConn); isTCP {
			// A socket that refuses is still worth serving.
			_ = socket.SetReadBuffer(receiveBufferBytes)
		}
		return getCertificate(hello)
	}
}
