// Package iam checks AWS calls against a role's policies, which the emulators do not do. It knows
// only what weft's stack uses, and denies or refuses the rest. It imports nothing of weft.
package iam

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Need is one permission that a call requires.
type Need struct {
	Action, Resource string
	// Context holds the call's condition keys, in lower case.
	Context map[string]string
}

func (n Need) String() string {
	if len(n.Context) == 0 {
		return n.Action + " on " + n.Resource
	}
	return fmt.Sprint(n.Action, " on ", n.Resource, " with ", n.Context)
}

// The condition keys that calls carry.
const (
	prefixKey    = "s3:prefix"
	enclosingKey = "dynamodb:enclosingoperation"
	sourceKey    = "events:source"
)

// list is a policy's value that is one string or several.
type list []string

func (l *list) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*[]string)(l))
	}
	*l = list{""}
	return json.Unmarshal(data, &(*l)[0])
}

type statement struct {
	Sid, Effect      string
	Action, Resource list
	Condition        map[string]map[string]list
}

// grant is one action of a statement on one of its resources.
type grant struct {
	name             string
	deny             bool
	action, resource *regexp.Regexp
	conditions       []condition
	used             bool
}

type condition struct {
	key      string
	values   *regexp.Regexp
	ifExists bool
}

// Role is a set of policies. Its zero value allows nothing, and its methods are safe for concurrent use.
type Role struct {
	mu     sync.Mutex
	grants []*grant
}

// Attach adds a policy document. It refuses one with a part that it cannot evaluate.
func (r *Role) Attach(document []byte) error {
	var policy struct {
		Version   string
		Statement []statement
	}
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&policy); err != nil {
		return fmt.Errorf("read a policy: %w", err)
	}
	var grants []*grant
	for _, s := range policy.Statement {
		if s.Effect != "Allow" && s.Effect != "Deny" {
			return fmt.Errorf("read a policy: unknown effect %q", s.Effect)
		}
		conditions, err := s.conditions()
		if err != nil {
			return err
		}
		for _, action := range s.Action {
			for _, resource := range s.Resource {
				grants = append(grants, &grant{
					name: action + " on " + resource, deny: s.Effect == "Deny", conditions: conditions,
					action: oneOf(true, strings.ToLower(action)), resource: oneOf(true, resource),
				})
			}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.grants = append(r.grants, grants...)
	return nil
}

func (s statement) conditions() ([]condition, error) {
	var conditions []condition
	for name, keys := range s.Condition {
		// The known keys have one value each, so ForAnyValue changes nothing.
		operator, ifExists := strings.CutSuffix(strings.TrimPrefix(name, "ForAnyValue:"), "IfExists")
		for key, values := range keys {
			key = strings.ToLower(key)
			known := key == prefixKey || key == enclosingKey || key == sourceKey
			if (operator != "StringEquals" && operator != "StringLike") || !known {
				return nil, fmt.Errorf("read a policy: cannot evaluate the condition %s on %s; add it to localstack/iam", name, key)
			}
			conditions = append(conditions, condition{key, oneOf(operator == "StringLike", values...), ifExists})
		}
	}
	return conditions, nil
}

// oneOf matches any of the patterns as a whole, with or without the wildcards * and ?.
func oneOf(wildcards bool, patterns ...string) *regexp.Regexp {
	quoted := make([]string, len(patterns))
	for i, pattern := range patterns {
		quoted[i] = regexp.QuoteMeta(pattern)
		if wildcards {
			quoted[i] = strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(quoted[i])
		}
	}
	return regexp.MustCompile(`(?s)^(?:` + strings.Join(quoted, "|") + `)$`)
}

func (g *grant) matches(n Need) bool {
	for _, c := range g.conditions {
		if value, ok := n.Context[c.key]; (ok && !c.values.MatchString(value)) || (!ok && !c.ifExists) {
			return false
		}
	}
	return g.action.MatchString(strings.ToLower(n.Action)) && g.resource.MatchString(n.Resource)
}

// Check returns an error that names the first need that the role does not meet.
func (r *Role) Check(needs ...Need) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, n := range needs {
		allowed := false
		for _, g := range r.grants {
			if !g.matches(n) {
				continue
			}
			if g.deny {
				return fmt.Errorf("a policy denies %v", n)
			}
			g.used, allowed = true, true
		}
		if !allowed {
			return fmt.Errorf("no policy allows %v", n)
		}
	}
	return nil
}

// Unused lists what the role allows and no call has needed, as "ACTION on RESOURCE".
func (r *Role) Unused() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var names []string
	for _, g := range r.grants {
		if !g.deny && !g.used {
			names = append(names, g.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
