// Package logs makes the few calls to CloudWatch Logs that the poller and the integration tests
// need, so that weft does not depend on that service's SDK. It imports nothing of weft.
package logs

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// Client calls the endpoint of its configuration, which must have one.
type Client struct{ AWS aws.Config }

// Event is a line of a log.
type Event struct {
	// Stream is set on reading. Lambda gives each process a stream of its own.
	Stream    string `json:"logStreamName,omitempty"`
	UnixMilli int64  `json:"timestamp"`
	Message   string `json:"message"`
}

type input struct {
	Group     string  `json:"logGroupName"`
	Stream    string  `json:"logStreamName,omitempty"`
	Events    []Event `json:"logEvents,omitempty"`
	NextToken string  `json:"nextToken,omitempty"`
}

type output struct {
	Events    []Event
	NextToken string
}

// CreateStream adds a stream to a group.
func (c Client) CreateStream(ctx context.Context, group, stream string) error {
	_, err := c.call(ctx, "CreateLogStream", input{Group: group, Stream: stream})
	return err
}

// Put appends events to a stream.
func (c Client) Put(ctx context.Context, group, stream string, events []Event) error {
	_, err := c.call(ctx, "PutLogEvents", input{Group: group, Stream: stream, Events: events})
	return err
}

// Read returns the events of all of a group's streams.
func (c Client) Read(ctx context.Context, group string) ([]Event, error) {
	var events []Event
	for in := (input{Group: group}); ; {
		out, err := c.call(ctx, "FilterLogEvents", in)
		events = append(events, out.Events...)
		if err != nil || out.NextToken == "" {
			return events, err
		}
		in.NextToken = out.NextToken
	}
}

func (c Client) call(ctx context.Context, operation string, in input) (out output, err error) {
	body, _ := json.Marshal(in) // it cannot fail for this type
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, *c.AWS.BaseEndpoint, bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "Logs_20140328."+operation)
	credentials, err := c.AWS.Credentials.Retrieve(ctx)
	if err != nil {
		return out, err
	}
	hash := fmt.Sprintf("%x", sha256.Sum256(body))
	if err := v4.NewSigner().SignHTTP(ctx, credentials, request, hash, "logs", c.AWS.Region, time.Now()); err != nil {
		return out, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	switch {
	case err != nil || (response.StatusCode == http.StatusOK && len(reply) == 0):
		return out, err
	case response.StatusCode != http.StatusOK:
		return out, fmt.Errorf("%s on %s: %s: %.300s", operation, in.Group, response.Status, reply)
	}
	return out, json.Unmarshal(reply, &out)
}
