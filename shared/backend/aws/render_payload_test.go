package aws

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/browser"
)

type rendered browser.Result

func (r *rendered) Render(context.Context, browser.Page) (*browser.Result, error) {
	return (*browser.Result)(r), nil
}

func TestDataPastThePayloadLimitIsLeftToTheCrawl(t *testing.T) {
	noise := make([]byte, 3_000_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	function := RenderFunction{Browser: &rendered{HTML: []byte("<p>Boats"), Loaded: []browser.Exchange{
		{URL: "/posted", Post: []byte("{}"), Body: noise}, {URL: "/small", Body: []byte("1")}, {URL: "/large", Body: noise},
	}}}
	response, err := function.Render(t.Context(), RenderRequest{Page: browser.Page{Body: gzipped(nil)}, Within: time.Hour})
	must(t, err)
	if got := response.Result; response.Failure != "" || len(got.Loaded) != 2 || !slices.Equal(got.Assets, []string{"/large"}) {
		t.Errorf("failure %q, %d exchanges, assets %v", response.Failure, len(got.Loaded), got.Assets)
	}
}
