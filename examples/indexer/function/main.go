// Command function keeps a table in step with a crawl's "Rows Stored" events. It imports nothing of weft.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/klauspost/compress/zstd"
)

type rowsStored struct {
	Bucket, Key string
	Pages       []page
}

type page struct {
	URL, Change string
	FetchedAt   time.Time `json:"fetched_at"`
}

// content is the part of a page that this index keeps. The file also has its text, markdown and fields.
type content struct{ Title, Description string }

type indexer struct {
	s3    *s3.Client
	db    *dynamodb.Client
	table string
}

func main() {
	cfg, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	lambda.Start(indexer{s3.NewFromConfig(cfg), dynamodb.NewFromConfig(cfg), os.Getenv("TABLE")}.handle)
}

func (x indexer) handle(ctx context.Context, batch events.SQSEvent) error {
	for _, message := range batch.Records {
		var event struct{ Detail rowsStored }
		if err := json.Unmarshal([]byte(message.Body), &event); err != nil {
			return err
		}
		contents, err := x.read(ctx, event.Detail)
		if err != nil {
			return err
		}
		for _, p := range event.Detail.Pages {
			if err := x.put(ctx, p, contents[p.URL]); err != nil {
				return err
			}
		}
	}
	return nil
}

// read returns the contents in an event's file, by URL. There are none if the source has been deleted since.
func (x indexer) read(ctx context.Context, e rowsStored) (map[string]*content, error) {
	object, err := x.s3.GetObject(ctx, &s3.GetObjectInput{Bucket: &e.Bucket, Key: &e.Key})
	if _, missing := errors.AsType[*s3types.NoSuchKey](err); missing {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer object.Body.Close()
	text, err := zstd.NewReader(object.Body)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	contents, lines := map[string]*content{}, json.NewDecoder(text)
	for {
		var line struct {
			URL     string
			Content *content
		}
		if err := lines.Decode(&line); errors.Is(err, io.EOF) {
			return contents, nil
		} else if err != nil {
			return nil, err
		}
		if line.Content != nil {
			contents[line.URL] = line.Content
		}
	}
}

// put writes a page unless the table has a later fetch of it, since events come in any order and more than once. A gone
// page leaves an item without content, so that a late event cannot bring it back.
func (x indexer) put(ctx context.Context, p page, c *content) error {
	at := &types.AttributeValueMemberN{Value: strconv.FormatInt(p.FetchedAt.UnixMilli(), 10)}
	item := map[string]types.AttributeValue{"url": &types.AttributeValueMemberS{Value: p.URL}, "fetched_at": at}
	if p.Change != "gone" && c != nil {
		item["title"] = &types.AttributeValueMemberS{Value: c.Title}
		item["description"] = &types.AttributeValueMemberS{Value: c.Description}
	}
	_, err := x.db.PutItem(ctx, &dynamodb.PutItemInput{
		TableName: &x.table, Item: item,
		ConditionExpression:       new("attribute_not_exists(fetched_at) OR fetched_at <= :at"),
		ExpressionAttributeValues: map[string]types.AttributeValue{":at": at},
	})
	if _, late := errors.AsType[*types.ConditionalCheckFailedException](err); late {
		return nil
	}
	return err
}
