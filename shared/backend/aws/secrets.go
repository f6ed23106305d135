package aws

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/weftcrawl/weft/shared/model"
)

// secretLife is how long a warm function goes on using a parameter after it was changed.
const secretLife = 5 * time.Minute

// SecretsPath is where fetch may read parameters that the deployed settings do not name.
func SecretsPath(stack string) string { return "/weft/" + stack + "/" }

// secrets resolves ${ssm:NAME} references, and caches the values.
type secrets struct {
	ssm   *ssm.Client
	stack string
	now   model.Clock

	// mu is held during a request, so that visits which begin together make only one.
	mu    sync.Mutex
	known map[string]secret
}

type secret struct {
	value string
	read  time.Time
}

func (s *secrets) lookup(ctx context.Context, kind, name string) (string, error) {
	if kind != "ssm" {
		return "", fmt.Errorf("${%s:%s} has no value on AWS; store it in Parameter Store and write ${ssm:%s%s}",
			kind, name, SecretsPath(s.stack), name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.known[name]; ok && s.now().Sub(known.read) < secretLife {
		return known.value, nil
	}
	out, err := s.ssm.GetParameter(ctx, &ssm.GetParameterInput{Name: &name, WithDecryption: new(true)})
	switch code := errorCode(err); {
	case code == "ParameterNotFound":
		return "", fmt.Errorf("no parameter named %s in %s; create it with aws ssm put-parameter",
			name, s.ssm.Options().Region)
	case code == "AccessDeniedException":
		return "", fmt.Errorf("parameter %s may not be read; keep it under %s with the default key, "+
			"or name it in weft.yaml and run cdk deploy", name, SecretsPath(s.stack))
	case err != nil:
		return "", fmt.Errorf("reading parameter %s: %w", name, err)
	}
	value := aws.ToString(out.Parameter.Value)
	s.known[name] = secret{value, s.now()}
	return value, nil
}

// Parameter reads one value from Parameter Store with the user's own credentials, for a crawl on a laptop.
func Parameter(ctx context.Context, name string) (string, error) {
	cfg, err := loadAWS(ctx)
	if err != nil {
		return "", err
	}
	return Connect(cfg, Resources{StackName: "STACK"}).secrets.lookup(ctx, "ssm", name)
}
