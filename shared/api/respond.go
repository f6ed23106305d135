package api

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"

	"github.com/weftcrawl/weft/shared/jobs"
)

// failure is an error that a client may read.
type failure struct {
	status        int
	code, message string
}

func (f failure) Error() string { return f.message }

func badRequest(cause error) failure {
	return failure{http.StatusBadRequest, "BAD_REQUEST", cause.Error()}
}

// route returns the body of its response, or nil if it has answered by itself.
type route func(http.ResponseWriter, *http.Request) (any, error)

// answer makes a handler of a route. Clients take any status but 200 for an error.
func (s *Server) answer(do route) http.HandlerFunc {
	return func(w http.ResponseWriter, in *http.Request) {
		body, err := do(w, in)
		switch {
		case err != nil:
			s.fail(w, in, err)
		case body != nil:
			write(w, http.StatusOK, body)
		}
	}
}

// fail answers with an error. Only the log gets an unexpected one, whose text may hold the server's paths.
func (s *Server) fail(w http.ResponseWriter, in *http.Request, err error) {
	f, expected := errors.AsType[failure](err)
	switch {
	case expected:
	case errors.Is(err, jobs.ErrNotFound):
		f = failure{http.StatusNotFound, "NOT_FOUND", err.Error()}
	case errors.Is(err, jobs.ErrTooMany):
		f = failure{http.StatusTooManyRequests, "TOO_MANY_JOBS", err.Error()}
	default:
		if in.Context().Err() == nil {
			s.options.Log.Error("an API request failed", "route", in.Pattern, "error", err)
		}
		f = failure{http.StatusInternalServerError, "UNKNOWN_ERROR", "the server failed; its log has the cause"}
	}
	write(w, f.status, map[string]any{"success": false, "code": f.code, "error": f.message})
}

func write(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has gone
}

// success is the body of a response, apart from the field that says so.
type success map[string]any

func (s success) MarshalJSON() ([]byte, error) {
	fields := map[string]any{"success": true}
	maps.Copy(fields, s)
	return json.Marshal(fields)
}
