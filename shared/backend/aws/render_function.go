package aws

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/weftcrawl/weft/shared/browser"
)

const (
	// RenderMemory is the render function's memory in MB.
	RenderMemory = 2048
	// StackNameVariable is all that the render function needs of the functions' environment.
	StackNameVariable = "WEFT_STACK_NAME"
)

// RenderFunction is the render function's end of an invocation. Its main supplies the browser, so that
// the other functions, which import this package too, do not link the driver.
type RenderFunction struct {
	Browser browser.Renderer
}

// RenderCredentials returns what expands ${ssm:} references in the render function.
func RenderCredentials(ctx context.Context) (browser.ExpandCredentials, error) {
	stack := os.Getenv(StackNameVariable)
	if stack == "" {
		return nil, fmt.Errorf("%s is not set; cdk deploy sets it", StackNameVariable)
	}
	cfg, err := loadAWS(ctx)
	if err != nil {
		return nil, err
	}
	return Connect(cfg, Resources{StackName: stack}).Backend().Credentials, nil
}

// Render is the handler. Its error is always nil, but Lambda requires that signature.
func (f RenderFunction) Render(ctx context.Context, request RenderRequest) (RenderResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, request.Within)
	defer cancel()
	ctx, cancel = beforeTimeout(ctx)
	defer cancel()
	response, err := f.render(ctx, request.Page)
	if err != nil && ctx.Err() != nil {
		err = errors.New("the render function ran out of time")
	}
	if err != nil {
		response = RenderResponse{Failure: err.Error()}
	}
	return response, nil
}

func (f RenderFunction) render(ctx context.Context, p browser.Page) (response RenderResponse, err error) {
	if p.Body, err = gunzipped(p.Body); err != nil {
		return response, fmt.Errorf("reading the page: %w", err)
	}
	result, err := f.Browser.Render(ctx, p)
	if err != nil {
		return response, err
	}
	response.Result = *result
	for _, body := range bodiesOf(&response.Result) {
		*body = gzipped(*body)
	}
	for {
		payload, err := json.Marshal(response)
		if err != nil || len(payload) <= maxPayload || len(response.Result.Loaded) == 0 {
			break
		}
		// In base64, three bytes of a body take four of the payload.
		response.Result.Shed((len(payload)-maxPayload)*3/4 + 1)
	}
	_, err = encodePayload("DOM", response)
	return response, err
}
