package aws

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/sethvargo/go-retry"

	"github.com/weftcrawl/weft/shared/store"
)

// maxObjectKeys is the most keys in a page of a listing, and in one delete.
const maxObjectKeys = 1000

// bucket is store.Bucket on S3.
type bucket struct {
	s3   *s3.Client
	name string
}

func (b *bucket) Put(ctx context.Context, key string, data []byte) error {
	return b.Upload(ctx, key, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func (b *bucket) Upload(ctx context.Context, key string, body *io.SectionReader) error {
	return b.failed("writing", key, retrying(ctx, func(ctx context.Context) error {
		_, err := b.s3.PutObject(ctx, &s3.PutObjectInput{
			Bucket: &b.name, Key: &key, Body: io.NewSectionReader(body, 0, body.Size()), IfNoneMatch: new("*"),
		})
		switch errorCode(err) {
		case "PreconditionFailed":
			return nil
		case "ConditionalRequestConflict":
			// Another request for the key is under way, and may leave no object.
			return retry.RetryableError(err)
		}
		return err
	}))
}

func (b *bucket) Replace(ctx context.Context, key string, data []byte) error {
	_, err := b.s3.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.name, Key: &key, Body: bytes.NewReader(data)})
	return b.failed("replacing", key, err)
}

func (b *bucket) Open(ctx context.Context, key string) (io.ReadCloser, store.Object, error) {
	out, err := b.s3.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &key})
	if err != nil {
		return nil, store.Object{}, b.failed("reading", key, err)
	}
	return out.Body, describe(key, out.ContentLength, out.ETag, out.LastModified), nil
}

func (b *bucket) ReadAt(ctx context.Context, key string, offset, length int64) ([]byte, error) {
	// S3 ignores a range that makes no sense, and would send the whole object.
	if offset < 0 || length < 1 {
		return nil, b.failed("reading", key, fmt.Errorf("%d bytes at %d are no range", length, offset))
	}
	out, err := b.s3.GetObject(ctx, &s3.GetObjectInput{
		Bucket: &b.name, Key: &key, Range: new(fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)),
	})
	if err != nil {
		return nil, b.failed("reading", key, err)
	}
	defer out.Body.Close()
	if aws.ToInt64(out.ContentLength) != length {
		return nil, b.failed("reading", key,
			fmt.Errorf("%w: %d bytes at %d are not within the object", store.ErrDamaged, length, offset))
	}
	data := make([]byte, length)
	if _, err := io.ReadFull(out.Body, data); err != nil {
		return nil, b.failed("reading", key, err)
	}
	return data, nil
}

func (b *bucket) List(ctx context.Context, prefix, after string, limit int) ([]store.Object, error) {
	// Users name their own seeds files, and XML cannot carry every character of a key.
	in := &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &prefix, EncodingType: types.EncodingTypeUrl}
	if after != "" {
		in.StartAfter = &after
	}
	var objects []store.Object
	for len(objects) < limit {
		in.MaxKeys = new(int32(min(limit-len(objects), maxObjectKeys)))
		out, err := b.s3.ListObjectsV2(ctx, in)
		if err != nil {
			return nil, b.failed("listing", prefix, err)
		}
		for _, o := range out.Contents {
			key, err := url.QueryUnescape(aws.ToString(o.Key))
			if err != nil {
				return nil, b.failed("listing", prefix, err)
			}
			objects = append(objects, describe(key, o.Size, o.ETag, o.LastModified))
		}
		if !aws.ToBool(out.IsTruncated) {
			break
		}
		in.ContinuationToken = out.NextContinuationToken
	}
	return objects, nil
}

func (b *bucket) Delete(ctx context.Context, keys []string) error {
	objects := make([]types.ObjectIdentifier, len(keys))
	for i, key := range keys {
		if strings.HasPrefix(key, store.SeedsPrefix) {
			return b.failed("deleting", key, errors.New("uploads are the user's to delete"))
		}
		objects[i].Key = &key
	}
	for batch := range slices.Chunk(objects, maxObjectKeys) {
		if err := retrying(ctx, func(ctx context.Context) error { return b.deleteBatch(ctx, batch) }); err != nil {
			return b.failed("deleting", aws.ToString(batch[0].Key), err)
		}
	}
	return nil
}

// Compact has nothing to do, since the bucket keeps no versions.
func (b *bucket) Compact(context.Context) error { return nil }

// deleteBatch checks each key's result, because S3 returns 200 even if no key was deleted.
func (b *bucket) deleteBatch(ctx context.Context, objects []types.ObjectIdentifier) error {
	out, err := b.s3.DeleteObjects(ctx,
		&s3.DeleteObjectsInput{Bucket: &b.name, Delete: &types.Delete{Objects: objects, Quiet: new(true)}})
	if err != nil {
		return err
	}
	for _, e := range out.Errors {
		refusal := fmt.Errorf("%q: %s: %s", aws.ToString(e.Key), aws.ToString(e.Code), aws.ToString(e.Message))
		switch aws.ToString(e.Code) {
		case "NoSuchKey":
		case "InternalError", "SlowDown", "ServiceUnavailable":
			err = retry.RetryableError(refusal)
		default:
			return refusal
		}
	}
	return err
}

// describe includes the time in the edition, because the same bytes keep their ETag when they are uploaded again. The
// time is in seconds, which is all that a GET returns.
func describe(key string, size *int64, etag *string, modified *time.Time) store.Object {
	edition := fmt.Sprintf("%d-%s", aws.ToTime(modified).Unix(), strings.Trim(aws.ToString(etag), `"`))
	return store.Object{Key: key, Size: aws.ToInt64(size), Edition: edition}
}

// failed translates an error and says what was being done. S3 returns NoSuchKey only to a caller who may list the
// bucket. Others get AccessDenied, which must not be taken for a missing object.
func (b *bucket) failed(doing, key string, err error) error {
	if err == nil {
		return nil
	}
	switch errorCode(err) {
	case "NoSuchKey":
		err = store.ErrNotFound
	case "InvalidRange":
		err = fmt.Errorf("%w: the object is cut short", store.ErrDamaged)
	}
	return fmt.Errorf("%s %q in bucket %s: %w", doing, key, b.name, err)
}
