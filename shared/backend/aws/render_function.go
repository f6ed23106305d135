package aws

import (
	"context"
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

// RenderFunction is a warm render function, which keeps its Chromium from page to page.
type RenderFunction struct {
	browser *browser.Browser
}

// NewRenderFunction needs only the stack's name from the environment: of AWS it uses nothing but Parameter Store.
func NewRenderFunction(ctx context.Context) (*RenderFunction, error) {
	stack := os.Getenv(StackNameVariable)
	if stack == "" {
		return nil, fmt.Errorf("%s is not set; cdk deploy sets it", StackNameVariable)
	}
	cfg, err := loadAWS(ctx)
	if err != nil {
		return nil, err
	}
	return &RenderFunction{browser.NewBrowser(Connect(cfg, Resources{StackName: stack}).Home().Credentials)}, nil
}

// Render is the handler. Its error is always nil, because Lambda wants one.
func (f *RenderFunction) Render(ctx context.Context, request RenderRequest) (RenderAnswer, error) {
	ctx, cancel := context.WithTimeout(ctx, request.Within)
	defer cancel()
	ctx, cancel = beforeTimeout(ctx)
	defer cancel()
	answer, err := f.render(ctx, request.Page)
	if err != nil && ctx.Err() != nil {
		err = errors.New("the render function ran out of time")
	}
	if err != nil {
		answer = RenderAnswer{Failure: err.Error()}
	}
	return answer, nil
}

func (f *RenderFunction) render(ctx context.Context, p browser.Page) (answer RenderAnswer, err error) {
	if p.Body, err = gunzipped(p.Body); err != nil {
		return answer, fmt.Errorf("reading the page: %w", err)
	}
	result, err := f.browser.Render(ctx, p)
	if err != nil {
		return answer, err
	}
	answer.Result = *result
	answer.Result.HTML = gzipped(result.HTML)
	_, err = payloadOf("DOM", answer)
	return answer, err
}
