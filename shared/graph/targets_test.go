package graph

import (
	"testing"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

func TestAnswersAreDeadOrAliveOrNeither(t *testing.T) {
	type verdict struct{ dead, alive bool }
	dead, alive, neither := verdict{dead: true}, verdict{alive: true}, verdict{}
	for answer, want := range map[Answer]verdict{
		{Outcome: model.Missing, Status: 200, Rule: model.RuleSoft404}:            dead,
		{Outcome: model.Failed, Status: 503}:                                      dead,
		{Outcome: model.Failed, Reason: "robots.txt: no such host"}:               dead,
		{Outcome: query.Refused, Rule: admit.RedirectChain}:                       dead,
		{Outcome: model.Failed, Status: 200, Reason: "parsing as pdf"}:            alive,
		{Outcome: model.Skipped, Status: 200, Rule: model.RuleMaxSize}:            alive,
		{Outcome: model.Failed, Status: 429}:                                      neither,
		{Outcome: model.Failed, Status: 999}:                                      neither,
		{Outcome: model.Failed, Reason: "robots.txt: HTTP 429 Too Many Requests"}: neither,
		{Outcome: model.Failed, Status: 404, Rule: model.RuleHeld}:                neither,
		{Outcome: model.Blocked, Status: 200}:                                     neither,
		{Outcome: model.Disallowed}:                                               neither,
		{Outcome: model.Pending}:                                                  neither,
		{Outcome: model.Skipped, Rule: model.RulePrivate}:                         neither,
	} {
		if got := (verdict{answer.Dead(), answer.Alive()}); got != want {
			t.Errorf("%+v is %+v, want %+v", answer, got, want)
		}
	}
}
