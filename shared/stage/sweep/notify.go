package sweep

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
)

const notifyTimeout = 10 * time.Second

// notice is the body of a webhook's request. Chat services show Text, and programs can read the rest.
type notice struct {
	Text string `json:"text"`
	// Markup is off, since the text can quote a site.
	Markup bool `json:"mrkdwn"`
	// Events holds the words of notify_on that apply.
	Events []string `json:"events"`
	model.RunID
	Audit *model.Audit `json:"audit,omitzero"`
}

// runNotice returns what to say about an ended run, or nil.
func runNotice(run *model.Run) *notice {
	c, audit := run.Counts, run.Audit
	if run.Settings.Credentials.Notify == "" {
		return nil
	}
	n := &notice{RunID: run.ID, Audit: &audit}
	failed := audit.Has(model.FlagOutage, model.FlagDown, model.FlagBlocked, model.FlagLimited, model.FlagCost) ||
		(audit.Has(model.FlagErrors) && c.Errors()*10 >= c.Settled())
	for event, happened := range map[string]bool{
		config.NotifyFailed:  failed,
		config.NotifyEmpty:   audit.Has(model.FlagEmpty, model.FlagDrop, model.FlagExpect, model.FlagSettings),
		config.NotifyChanged: run.ID.Number > 1 && c.New+c.Changed+c.Died > 0,
	} {
		// An inherited verdict has been reported already.
		news := event == config.NotifyChanged || !run.Inherits()
		if happened && news && slices.Contains(run.Settings.NotifyOn, event) {
			n.Events = append(n.Events, event)
		}
	}
	slices.Sort(n.Events)
	if len(n.Events) == 0 {
		return nil
	}
	n.Text = fmt.Sprintf("weft: %s: %s (%s). %d new, %d changed, %d gone; %d rows (%+d).",
		run.ID, strings.Join(n.Events, ", "), audit.Result, c.New, c.Changed, c.Died, audit.Rows, audit.Change)
	for _, flag := range audit.Flags {
		n.Text += "\n" + flag.Name + ": " + flag.Detail
	}
	return n
}

// Notifier posts to sources' webhooks. Transport may be nil.
type Notifier struct {
	Credentials stage.Resolver
	Transport   http.RoundTripper
}

// post sends a notice to the source's webhook, whose URL is a secret and stays out of errors.
func (to Notifier) post(ctx context.Context, settings config.Settings, n *notice) error {
	credentials, err := to.Credentials(ctx, config.Credentials{Notify: settings.Credentials.Notify})
	if err != nil {
		return err
	}
	// Slack reads <...> as a link or a mention, and others read @ as one, whatever the markup.
	n.Text = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b").Replace(n.Text)
	body, err := json.Marshal(n)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, credentials.Notify, bytes.NewReader(body))
	if err != nil {
		return errors.New("notify is not a URL")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", settings.Agent())
	request.Close = true
	response, err := cmp.Or(to.Transport, http.DefaultTransport).RoundTrip(request)
	if wrapped := (*url.Error)(nil); errors.As(err, &wrapped) {
		err = wrapped.Err
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook answered HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
