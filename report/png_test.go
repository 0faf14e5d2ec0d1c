package report

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"
)

func TestAPictureDecodesToItsPixels(t *testing.T) {
	whole := image.NewRGBA(image.Rect(0, 0, 40, 30))
	for y := range 30 {
		for x := range 40 {
			whole.SetRGBA(x, y, color.RGBA{uint8(x * y), uint8(x), uint8(y), 0xff})
		}
	}
	for _, m := range []image.Image{whole, whole.SubImage(image.Rect(3, 5, 20, 30)), image.NewRGBA(whole.Rect)} {
		var file bytes.Buffer
		if err := encodePNG(&file, m); err != nil {
			t.Fatal(err)
		}
		got, err := png.Decode(&file)
		if err != nil || got.Bounds().Size() != m.Bounds().Size() {
			t.Fatalf("%v: %v", m.Bounds(), err)
		}
		for y := range got.Bounds().Dy() {
			for x := range got.Bounds().Dx() {
				if want := m.At(m.Bounds().Min.X+x, m.Bounds().Min.Y+y); color.RGBAModel.Convert(got.At(x, y)) != want {
					t.Fatalf("%v: pixel %d, %d is %v, want %v", m.Bounds(), x, y, got.At(x, y), want)
				}
			}
		}
	}
}
