package httpclient

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"strings"
	"syscall"
)

// The kinds of failure that callers tell apart, with errors.Is.
var (
	ErrPrivate     = errors.New("private address")
	ErrTooLarge    = errors.New("too large")
	ErrNoSuchHost  = errors.New("no such host")
	ErrCertificate = errors.New("bad certificate")
	ErrTimeout     = errors.New("timed out")
	ErrEncoding    = errors.New("the body cannot be decoded")
)

var (
	errHeaderSize = because(ErrTooLarge, "headers too large (over 256 KiB)")
	errCutShort   = because(nil, "the body was cut short")
	errNotHTTP    = because(nil, "the answer is not valid HTTP")
)

// failure is an error whose text is fit for a row's reason.
type failure struct {
	kind error // one of the exported errors, or nil
	text string
}

func because(kind error, text string) error { return &failure{kind, text} }

func (f *failure) Error() string { return f.text }
func (f *failure) Unwrap() error { return f.kind }

// explain turns an error of the network into a failure. It copies no text that could hold an
// address or what the server sent, which may be hostile or echo a secret.
func explain(err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "proxyconnect" {
		// It has no kind: a proxy's unknown name or bad certificate is no verdict on the site.
		return because(nil, "cannot reach the proxy: "+explain(op.Err).Error())
	}
	if known, ok := errors.AsType[*failure](err); ok {
		return known
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		switch {
		case dns.IsNotFound:
			return ErrNoSuchHost
		case dns.IsTimeout:
			return because(ErrTimeout, "DNS lookup timed out")
		}
		return because(nil, "DNS lookup failed")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return because(ErrCertificate, certificateFault(err))
	}
	// net/http exports no values for these.
	for _, known := range []struct {
		sign string
		err  error
	}{
		{"malformed", errNotHTTP},
		{"response headers exceeded", errHeaderSize},
		{"header list larger", errHeaderSize},
		{"Content-Length", because(nil, "the answer has a bad Content-Length")},
		{"transfer encoding", because(nil, "the answer has an unknown Transfer-Encoding")},
		{"awaiting response headers", because(ErrTimeout, "timed out waiting for headers")},
		{"HTTP response to HTTPS", because(nil, "the server does not speak TLS")},
		{"not look like a TLS", because(nil, "the server does not speak TLS")},
		{"tls: ", because(nil, "TLS failed")},
		{"socks connect", because(nil, "the proxy refused the connection")},
		{"stream error", because(nil, "the HTTP/2 stream was reset")},
	} {
		if strings.Contains(err.Error(), known.sign) {
			return known.err
		}
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return because(ErrTimeout, "connecting timed out")
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return because(nil, errno.Error())
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || strings.Contains(err.Error(), "server closed") {
		return because(nil, "the connection closed without an answer")
	}
	return because(nil, "the connection failed")
}

func certificateFault(err error) string {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return "certificate from an unknown authority (see ca_file)"
	}
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return "certificate is for another host"
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "certificate has expired or is not yet valid"
	}
	return ErrCertificate.Error()
}
