//! Draws the plot.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Plot;
use super::panels::{PANELS, Panel};

const WIDTH: u32 = 1100;
const HEADER_HEIGHT: u32 = 64;
const PANEL_HEIGHT: u32 = 138;
const FOOTER_HEIGHT: u32 = 30;
/// Left of the charts, for their scales, and right of them, for their legends.
const SCALE_WIDTH: i32 = 72;
const LEGEND_WIDTH: i32 = 240;

const INK: RGBColor = RGBColor(32, 37, 44);
const FAINT_INK: RGBColor = RGBColor(105, 113, 124);
const GRID: RGBColor = RGBColor(229, 232, 236);
const REDUCED: RGBColor = RGBColor(255, 243, 214);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

fn font(size: u32, colour: &'static RGBColor) -> TextStyle<'static> {
    ("sans-serif", size).into_text_style(&(1, 1)).color(colour)
}

/// To three figures or so.
fn number(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    let text = format!("{value:.decimals$}");
    text.parse::<f64>().map_or(text, |it| it.to_string())
}

impl Plot {
    pub(crate) fn to_svg(&self, title: &str, subtitle: &str) -> Result<String> {
        let mut svg = String::new();
        let height = HEADER_HEIGHT + PANELS.len() as u32 * PANEL_HEIGHT + FOOTER_HEIGHT;
        let page = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        page.fill(&WHITE)?;
        page.draw_text(title, &font(24, &INK), (SCALE_WIDTH, 16))?;
        page.draw_text(subtitle, &font(15, &FAINT_INK), (SCALE_WIDTH, 42))?;

        let mut first_series = 0;
        for (row, panel) in (0..).zip(PANELS) {
            let top = HEADER_HEIGHT + row * PANEL_HEIGHT;
            let area = page.clone().shrink((0, top), (WIDTH, PANEL_HEIGHT));
            self.draw_panel(&area, panel, first_series)?;
            first_series += panel.series.len();
        }
        let centre = (SCALE_WIDTH + WIDTH as i32 - LEGEND_WIDTH) / 2;
        let style = font(15, &FAINT_INK).pos(Pos::new(HPos::Center, VPos::Top));
        page.draw_text(&self.axis_note(), &style, (centre, height as i32 - 24))?;
        page.present()?;
        drop(page);
        Ok(svg)
    }

    fn axis_note(&self) -> String {
        let mut note = "Frame".to_owned();
        if self.frames_a_column > 1 {
            note += &format!(", as the maximum of each {}", self.frames_a_column);
        }
        note += match self.first_full_view {
            Some(_) => ". The upright line is the first complete view.",
            None => ". The view was never complete.",
        };
        if self.columns.iter().any(|column| column.is_reduced) {
            note += " In the yellow frames a memory cap reduced the view.";
        }
        note
    }

    /// Each column's first frame, with the column.
    fn starts(&self) -> impl Iterator<Item = (u32, &super::Column)> {
        (0..)
            .step_by(self.frames_a_column as usize)
            .zip(&self.columns)
    }

    fn draw_panel(&self, area: &Area<'_>, panel: &Panel, first_series: usize) -> Result<()> {
        let points = |series: usize| {
            let value = move |column: &super::Column| column.values[first_series + series];
            (self.starts()).filter_map(move |(frame, column)| Some((frame, value(column)?)))
        };
        let peak = |series| points(series).map(|point| point.1).reduce(f64::max);
        let top = (0..panel.series.len()).filter_map(peak).fold(0.0, f64::max);
        let top = if top > 0.0 { top * 1.08 } else { 1.0 };
        let last_frame = self.frames.max(2) - 1;

        let mut chart = ChartBuilder::on(area)
            .margin_top(12)
            .margin_right(LEGEND_WIDTH)
            .x_label_area_size(22)
            .y_label_area_size(SCALE_WIDTH)
            .build_cartesian_2d(0..last_frame, 0.0..top)?;
        let runs: Vec<_> = self.starts().collect();
        let runs = runs.chunk_by(|a, b| a.1.is_reduced == b.1.is_reduced);
        chart.draw_series(runs.filter(|run| run[0].1.is_reduced).map(|run| {
            let end = (run[run.len() - 1].0 + self.frames_a_column).min(last_frame);
            Rectangle::new([(run[0].0, 0.0), (end, top)], REDUCED.filled())
        }))?;
        chart
            .configure_mesh()
            .disable_x_mesh()
            .y_labels(5)
            .max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .axis_style(GRID)
            .set_all_tick_mark_size(3)
            .label_style(font(14, &FAINT_INK))
            .y_label_formatter(&|&value| number(value))
            .draw()?;

        let left = WIDTH as i32 - LEGEND_WIDTH + 18;
        area.draw_text(panel.title, &font(18, &INK), (left, 14))?;
        area.draw_text(panel.unit, &font(14, &FAINT_INK), (left, 33))?;
        let right = font(14, &FAINT_INK).pos(Pos::new(HPos::Right, VPos::Top));
        area.draw_text("max", &right, (WIDTH as i32 - 20, 33))?;
        for (index, series) in panel.series.iter().enumerate() {
            let Some(peak) = peak(index) else { continue };
            let [red, green, blue] = series.colour;
            let colour = RGBColor(red, green, blue);
            if index == 0 {
                let filled = AreaSeries::new(points(index), 0.0, colour.mix(0.2));
                chart.draw_series(filled.border_style(colour))?;
            } else {
                chart.draw_series(LineSeries::new(points(index), colour))?;
            }
            let y = 55 + 18 * index as i32;
            let swatch = [(left, y), (left + 10, y + 9)];
            area.draw(&Rectangle::new(swatch, colour.filled()))?;
            area.draw_text(series.name, &font(15, &INK), (left + 16, y))?;
            area.draw_text(&number(peak), &right, (WIDTH as i32 - 20, y))?;
        }
        if let Some(frame) = self.first_full_view {
            let ends = [(frame, 0.0), (frame, top)];
            chart.draw_series(LineSeries::new(ends, INK.mix(0.6)))?;
        }
        Ok(())
    }
}
