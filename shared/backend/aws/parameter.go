package aws

import (
	"context"
)

// Parameter reads one value from Parameter Store with the user's own credentials, for a crawl on a laptop.
func Parameter(ctx context.Context, name string) (string, error) {
	cfg, err := loadAWS(ctx)
	if err != nil {
		return "", err
	}
	s := Connect(cfg, Resources{StackName: "STACK"}).secrets
	return s.lookup(ctx, "ssm", name)
}
