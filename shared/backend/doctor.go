package backend

import (
	"context"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/doctor"
)

// Diagnose checks a stack. It needs no open backend, since a stack that failed to deploy cannot be opened.
func Diagnose(ctx context.Context, at Location) (doctor.Report, error) {
	facts, err := aws.Examine(ctx, at.Stack, at.Region)
	if err != nil {
		return doctor.Report{}, err
	}
	return doctor.Diagnose(facts), nil
}
