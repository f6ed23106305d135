package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/weftcrawl/weft/shared/jobs"
)

const (
	watchEvery  = 500 * time.Millisecond
	sendTimeout = time.Minute
)

// watch sends a job's documents over a WebSocket, from the first on, and then its end. After an error it just closes,
// and the client goes on by polling.
func (s service) watch(w http.ResponseWriter, in *http.Request) {
	// The key authorises the socket, and no cookie does, so a page of any origin may open it.
	socket, err := websocket.Accept(w, in, &websocket.AcceptOptions{
		Subprotocols: in.Header.Values("Sec-WebSocket-Protocol"), OriginPatterns: []string{"*"},
	})
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = socket.CloseNow() }()
	ctx := socket.CloseRead(in.Context())
	err = s.stream(ctx, in.PathValue("id"), func(kind string, data any) error {
		ctx, cancel := context.WithTimeout(ctx, sendTimeout)
		defer cancel()
		return wsjson.Write(ctx, socket, map[string]any{"type": kind, "data": data})
	})
	if err == nil {
		_ = socket.Close(websocket.StatusNormalClosure, "") // the client may have closed first
	}
}

func (s service) stream(ctx context.Context, id string, send func(kind string, data any) error) error {
	for sent := 0; ; {
		g, err := s.look(ctx, id)
		if err != nil {
			return err
		}
		list, _ := g.lists()
		var unsent error
		err = g.each(ctx, list[sent:], func(d document) bool {
			unsent = send("document", d)
			return unsent == nil
		})
		if err := cmp.Or(err, unsent); err != nil {
			return err
		}
		sent = len(list)

		// A client takes done to mean completed, and reads any other end from the status.
		kind := "catchup"
		if g.job.State == jobs.Completed {
			kind = "done"
		}
		if err := send(kind, s.progress(g.job, sent)); err != nil || g.job.State != jobs.Running {
			return err
		}
		pause, cancel := context.WithTimeout(ctx, watchEvery)
		_, _ = s.jobs.Wait(pause, id) // the next look meets any error again
		cancel()
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
}
