package aws

import (
	"strings"
	"testing"
)

func TestACrawlerIsFoundInsideAnotherStack(t *testing.T) {
	crawler := func(name string) Resources {
		r := testResources()
		r.StackName = name
		return r
	}
	stackWith := func(names ...string) response {
		outputs := map[string]string{"BucketName": "the app's own", "ParentStackName": "no crawler"}
		for _, name := range names {
			for key, value := range crawler(name).Outputs() {
				outputs[name+key] = value
			}
		}
		return described(outputs)
	}
	seed := ok(map[string]any{"Environment": map[string]any{"Variables": crawler("app").Environment()}})
	noStack := response{status: 400, body: "<ErrorResponse><Error><Code>ValidationError</Code>" +
		"<Message>Stack with id app does not exist</Message></Error></ErrorResponse>"}
	noFunction := jsonError(404, "ResourceNotFoundException")

	for name, c := range map[string]struct {
		stack, function response
		want, failure   string
	}{
		"the only one":        {stack: stackWith("news"), function: noFunction, want: "news"},
		"the stack's name":    {stack: stackWith("news", "app"), function: noFunction, want: "app"},
		"by its own name":     {stack: noStack, function: seed, want: "app"},
		"one of two":          {stack: stackWith("news", "docs"), function: noFunction, failure: "the crawlers docs, news;"},
		"another's function":  {stack: noStack, function: ok(`{"Environment":{}}`), failure: "no stack named app"},
		"a function withheld": {stack: noStack, function: jsonError(403, "AccessDeniedException"), failure: "lambda:Get"},
	} {
		t.Run(name, func(t *testing.T) {
			serve(t, func(r request) response {
				if strings.HasSuffix(r.URL.Path, "/functions/app-seed/configuration") {
					return c.function
				}
				return c.stack
			})
			s, err := OpenIn(t.Context(), "app", "")
			if c.failure != "" {
				wantError(t, err, c.failure)
			} else if err != nil || s.StackName != c.want {
				t.Errorf("got %+v, %v, want the crawler %s", s, err, c.want)
			}
		})
	}
}
