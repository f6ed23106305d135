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
	errHeaderSize = newFailure(ErrTooLarge, "headers too large (over 256 KiB)")
	errCutShort   = newFailure(nil, "the body was cut short")
	errNotHTTP    = newFailure(nil, "the answer is not valid HTTP")
)

// failure is an error whose text can be stored as a row's reason.
type failure struct {
	kind error // one of the exported errors, or nil
	text string
}

func newFailure(kind error, text string) error { return &failure{kind, text} }

func (f *failure) Error() string { return f.text }
func (f *failure) Unwrap() error { return f.kind }

// classify turns a network error into a failure. It copies none of the error's text, which could hold an address,
// hostile bytes from the server, or a secret.
func classify(err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "proxyconnect" {
		// It has no kind, because a proxy's unknown name or bad certificate says nothing about the site.
		return newFailure(nil, "cannot reach the proxy: "+classify(op.Err).Error())
	}
	if known, ok := errors.AsType[*failure](err); ok {
		return known
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		switch {
		case dns.IsNotFound:
			return ErrNoSuchHost
		case dns.IsTimeout:
			return newFailure(ErrTimeout, "DNS lookup timed out")
		}
		return newFailure(nil, "DNS lookup failed")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return newFailure(ErrCertificate, certificateReason(err))
	}
	// net/http exports no values for these.
	for _, known := range []struct {
		sign string
		err  error
	}{
		{"malformed", errNotHTTP},
		{"response headers exceeded", errHeaderSize},
		{"header list larger", errHeaderSize},
		{"Content-Length", newFailure(nil, "the answer has a bad Content-Length")},
		{"transfer encoding", newFailure(nil, "the answer has an unknown Transfer-Encoding")},
		{"awaiting response headers", newFailure(ErrTimeout, "timed out waiting for headers")},
		{"HTTP response to HTTPS", newFailure(nil, "the server does not speak TLS")},
		{"not look like a TLS", newFailure(nil, "the server does not speak TLS")},
		{"tls: ", newFailure(nil, "TLS failed")},
		{"socks connect", newFailure(nil, "the proxy refused the connection")},
		{"stream error", newFailure(nil, "the HTTP/2 stream was reset")},
	} {
		if strings.Contains(err.Error(), known.sign) {
			return known.err
		}
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return newFailure(ErrTimeout, "connecting timed out")
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return newFailure(nil, errno.Error())
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || strings.Contains(err.Error(), "server closed") {
		return newFailure(nil, "the connection closed without an answer")
	}
	return newFailure(nil, "the connection failed")
}

func certificateReason(err error) string {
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
