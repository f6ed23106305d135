package cost

// PricesDate says when and where the prices held.
const PricesDate = "December 2026, us-east-1"

// Prices in US dollars, each for one unit.
const (
	readPrice          = 0.125 / 1e6
	writePrice         = 0.625 / 1e6
	putPrice           = 5 / 1e6
	getPrice           = 0.40 / 1e6
	queuePrice         = 0.40 / 1e6
	fifoPrice          = 0.50 / 1e6
	eventPrice         = 1 / 1e6
	callPrice          = 0.20 / 1e6
	gbSecondPrice      = 0.0000133334
	amd64GBSecondPrice = 0.0000166667
	logGBPrice         = 0.50

	// These are by the month.
	bucketGBPrice = 0.023
	tableGBPrice  = 0.25
	backupGBPrice = 0.20
	// mappingPrice is the cost of the polls of one idle event source mapping.
	mappingPrice   = 0.32
	dashboardPrice = 3
	alarmPrice     = 0.10
	metricPrice    = 0.30
)

// Line is one line of a bill.
type Line struct {
	Item    string  `json:"item"`
	Amount  float64 `json:"amount"`
	Dollars float64 `json:"dollars"`
}

func line(item string, amount, price float64) Line { return Line{item, amount, amount * price} }

// Lines prices the requests and the function time.
func (u Usage) Lines() []Line {
	lines := []Line{
		line("DynamoDB write units", u.Writes, writePrice),
		line("DynamoDB read units", u.Reads, readPrice),
		line("S3 puts and listings", u.Puts, putPrice),
		line("S3 gets", u.Gets, getPrice),
		line("SQS standard requests", u.Queue, queuePrice),
		line("SQS FIFO requests", u.FIFO, fifoPrice),
		line("EventBridge events", u.Events, eventPrice),
		line("Lambda calls", u.Calls, callPrice),
		line("Lambda GB-seconds", u.GBSeconds, gbSecondPrice),
	}
	if u.AMD64GBSeconds != 0 {
		lines = append(lines, line("Lambda GB-seconds on amd64", u.AMD64GBSeconds, amd64GBSecondPrice))
	}
	return lines
}

// Dollars is the sum of the lines.
func (u Usage) Dollars() float64 { return Total(u.Lines()) }

// Storage prices a month of keeping what was stored. A run that deleted more than it added costs nothing.
func (u Usage) Storage() []Line {
	const gb = 1 << 30
	tables := max(u.TableBytes, 0) / gb
	return []Line{
		line("S3 GB", u.BucketBytes/gb, bucketGBPrice),
		line("DynamoDB GB", tables, tableGBPrice),
		line("DynamoDB backup GB", tables, backupGBPrice),
	}
}

// Total is the sum of lines.
func Total(lines []Line) float64 {
	total := 0.0
	for _, l := range lines {
		total += l.Dollars
	}
	return total
}
