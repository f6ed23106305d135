// Package api serves scrape, map, crawl and batch scrape in the v2 protocol of Firecrawl's clients. It turns a request
// into a job's settings, and a job's results into documents. It may import jobs and all that jobs may.
//
// options.go decides about each field of a request.
package api

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"strings"
	"sync"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

// Options configure a Server.
type Options struct {
	// Key must come with every request.
	Key string
	// Settings are the settings file's defaults.
	Settings config.Settings
	Reader   func(*model.Run) query.Reader
	Log      *slog.Logger
}

// Server answers the API's requests.
type Server struct {
	options Options
	library *library

	// life ends with Close, which then takes busy to wait for the requests.
	life context.Context
	end  context.CancelFunc
	busy sync.RWMutex
}

// service does the routes' work.
type service struct {
	settings config.Settings
	library  *library
	jobs     *jobs.Manager
}

// New returns a server. Its Payload is for the manager of its jobs, which Handler then takes.
func New(o Options) *Server {
	s := &Server{options: o, library: newLibrary(o.Reader, o.Log)}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Close ends the requests in progress, and returns once none of them reads the backend.
func (s *Server) Close() {
	s.end()
	s.busy.Lock()
	defer s.busy.Unlock()
}

// Handler returns the routes. They must be served at the root, since some clients drop a path prefix.
func (s *Server) Handler(manager *jobs.Manager) http.Handler {
	serve := service{s.options.Settings, s.library, manager}
	routes := map[string]route{
		"POST /v2/scrape":           serve.scrape,
		"POST /v2/map":              serve.mapSite,
		"POST /v2/crawl":            serve.startCrawl,
		"POST /v2/batch/scrape":     serve.startBatch,
		"GET /v2/crawl/active":      serve.activeCrawls,
		"GET /v2/team/credit-usage": creditUsage,
		"/":                         unknownRoute,
	}
	for _, kind := range lastingKinds {
		routes["GET "+kind.path+"{id}"] = serve.status
		routes["DELETE "+kind.path+"{id}"] = serve.cancel
		routes["GET "+kind.path+"{id}/errors"] = serve.jobErrors
	}
	mux := http.NewServeMux()
	for pattern, do := range routes {
		mux.Handle(pattern, s.answer(s.guarded(do)))
	}
	return mux
}

// guarded lets a route run only with the key, and only until Close.
func (s *Server) guarded(do route) route {
	return func(w http.ResponseWriter, in *http.Request) (any, error) {
		if !s.hasKey(in) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return nil, failure{http.StatusUnauthorized, "UNAUTHORIZED", "send the server's key as Authorization: Bearer KEY"}
		}
		s.busy.RLock()
		defer s.busy.RUnlock()
		ctx, cancel := context.WithCancel(in.Context())
		defer cancel()
		defer context.AfterFunc(s.life, cancel)()
		if s.life.Err() != nil {
			return nil, errStopping
		}
		body, err := do(w, in.WithContext(ctx))
		if err != nil && s.life.Err() != nil {
			err = errStopping
		}
		return body, err
	}
}

var errStopping = failure{http.StatusServiceUnavailable, "UNAVAILABLE", "the server is stopping"}

// hasKey also finds the key as the protocol of a WebSocket, on which JavaScript can set no header.
func (s *Server) hasKey(in *http.Request) bool {
	scheme, given, _ := strings.Cut(in.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		given = in.Header.Get("Sec-WebSocket-Protocol")
	}
	// Hashes are of one length, so the time gives away nothing of the key.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(s.options.Key))
	return given != "" && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// creditUsage is how some clients test a key. Nothing is charged.
func creditUsage(http.ResponseWriter, *http.Request) (any, error) {
	return success{"data": map[string]int{"remainingCredits": math.MaxInt32}}, nil
}

func unknownRoute(_ http.ResponseWriter, in *http.Request) (any, error) {
	return nil, failure{http.StatusNotFound, "NOT_FOUND", fmt.Sprintf(
		"weft does not serve %s %s; it has POST /v2/scrape, /v2/map, /v2/crawl and /v2/batch/scrape",
		in.Method, clip(in.URL.Path))}
}
