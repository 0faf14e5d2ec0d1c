package report

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"

	"github.com/klauspost/compress/zlib"
)

// pngLevel is the lowest at which the compressor finds the row above, which most of a chart's rows repeat.
const pngLevel = 5

// encodePNG writes a chart. Package png tries five filters on every row, which takes
// longer than drawing the chart and gains little on flat colours. So the rows of an
// opaque picture are compressed as they lie in memory.
func encodePNG(w *bytes.Buffer, m image.Image) error {
	rgba, ok := m.(*image.RGBA)
	if !ok || !rgba.Opaque() || rgba.Rect.Empty() {
		return png.Encode(w, m)
	}
	const bitDepth, withAlpha, noFilter = 8, 6, 0
	var rows bytes.Buffer
	packer, err := zlib.NewWriterLevel(&rows, pngLevel)
	if err != nil {
		return err
	}
	size := rgba.Rect.Size()
	row := []byte{noFilter}
	for y := range size.Y {
		row = append(row[:1], rgba.Pix[y*rgba.Stride:][:4*size.X]...)
		if _, err := packer.Write(row); err != nil {
			return err
		}
	}
	if err := packer.Close(); err != nil {
		return err
	}
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(size.X)), uint32(size.Y))
	w.WriteString("\x89PNG\r\n\x1a\n")
	writeChunk(w, "IHDR", append(header, bitDepth, withAlpha, 0, 0, 0))
	writeChunk(w, "IDAT", rows.Bytes())
	writeChunk(w, "IEND", nil)
	return nil
}

func writeChunk(w *bytes.Buffer, kind string, data []byte) {
	chunk := append(append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), kind...), data...)
	w.Write(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])))
}
