package iam

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
)

// Call is a request to AWS.
type Call struct {
	// Key, Region and Service come from the signature, and are empty if there is none.
	Key, Region, Service string
	// Operation is set for the services that name it in a header.
	Operation string

	account string
	request *http.Request
	body    []byte
}

// ReadCall reads a request to the given account. It does not verify the signature.
func ReadCall(account string, request *http.Request, body []byte) Call {
	c := Call{account: account, request: request, body: body}
	_, c.Operation, _ = strings.Cut(request.Header.Get("X-Amz-Target"), ".")
	_, credential, _ := strings.Cut(request.Header.Get("Authorization"), "Credential=")
	if scope := strings.Split(credential, "/"); len(scope) >= 5 {
		c.Key, c.Region, c.Service = scope[0], scope[2], scope[3]
	}
	return c
}

// Needs returns the permissions that the call requires, at least one, or an error if the call is unknown.
func (c Call) Needs() ([]Need, error) {
	var needs []Need
	var err error
	switch c.Service {
	case "dynamodb":
		needs, err = c.dynamoNeeds()
	case "s3":
		needs, err = c.s3Needs()
	case "events":
		needs, err = c.eventsNeeds()
	case "sqs", "ssm", "logs":
		needs, err = c.plainNeeds()
	}
	if err != nil || len(needs) == 0 {
		what := cmp.Or(c.Operation, c.request.Method+" "+c.request.URL.RequestURI())
		return nil, fmt.Errorf("localstack/iam does not know this call: %s %s", c.Service, what)
	}
	return needs, nil
}

func (c Call) need(operation, resource string) Need {
	return Need{
		Action:   c.Service + ":" + operation,
		Resource: fmt.Sprintf("arn:aws:%s:%s:%s:%s", c.Service, c.Region, c.account, resource),
	}
}

// plainNeeds is for the calls that name one resource.
func (c Call) plainNeeds() ([]Need, error) {
	var in struct{ QueueURL, Name, LogGroupName, LogStreamName string }
	if err := json.Unmarshal(c.body, &in); err != nil {
		return nil, err
	}
	switch operation := strings.TrimSuffix(c.Operation, "Batch"); c.Service + ":" + operation {
	case "sqs:SendMessage", "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:ChangeMessageVisibility", "sqs:GetQueueAttributes":
		return []Need{c.need(operation, path.Base(in.QueueURL))}, nil
	case "ssm:GetParameter":
		return []Need{c.need(operation, "parameter/"+strings.TrimPrefix(in.Name, "/"))}, nil
	case "logs:CreateLogGroup", "logs:CreateLogStream", "logs:PutLogEvents":
		return []Need{c.need(operation, "log-group:"+in.LogGroupName+":log-stream:"+in.LogStreamName)}, nil
	}
	return nil, nil
}

func (c Call) eventsNeeds() (needs []Need, err error) {
	var in struct {
		Entries []struct{ EventBusName, Source string }
	}
	if err := json.Unmarshal(c.body, &in); err != nil || c.Operation != "PutEvents" {
		return nil, err
	}
	for _, entry := range in.Entries {
		n := c.need(c.Operation, "event-bus/"+cmp.Or(entry.EventBusName, "default"))
		n.Context = map[string]string{sourceKey: entry.Source}
		needs = append(needs, n)
	}
	return needs, nil
}

func (c Call) dynamoNeeds() ([]Need, error) {
	var in struct {
		TableName, IndexName string
		RequestItems         map[string]json.RawMessage
		TransactItems        []map[string]struct{ TableName string }
	}
	if err := json.Unmarshal(c.body, &in); err != nil {
		return nil, err
	}
	var needs []Need
	switch c.Operation {
	case "GetItem", "PutItem", "UpdateItem", "DeleteItem", "Query", "Scan":
		resource := "table/" + in.TableName
		if in.IndexName != "" {
			resource += "/index/" + in.IndexName
		}
		needs = append(needs, c.need(c.Operation, resource))
	case "BatchGetItem", "BatchWriteItem":
		for table := range in.RequestItems {
			needs = append(needs, c.need(c.Operation, "table/"+table))
		}
	case "TransactWriteItems", "TransactGetItems":
		// A transaction has no action of its own: each item needs that of its kind, such as PutItem.
		for _, item := range in.TransactItems {
			for kind, write := range item {
				n := c.need(kind+"Item", "table/"+write.TableName)
				n.Context = map[string]string{enclosingKey: c.Operation}
				needs = append(needs, n)
			}
		}
	}
	return needs, nil
}
