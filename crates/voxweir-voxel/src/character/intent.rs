//! What a player or a creature is trying to do.

use super::CharacterError;

/// What a [`Character`](crate::Character) is trying to do during a step. The default is to stand still.
///
/// ```
/// # use voxweir_voxel::Intent;
/// # let (yaw, w, a, s, d, space, shift) = (90.0, true, false, false, false, false, false);
/// let axis = |plus: bool, minus: bool| f64::from(plus) - f64::from(minus);
/// let intent = Intent::facing(yaw, axis(w, s), axis(d, a)).jumping(space).crouching(shift);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    pub(super) direction: [f64; 2],
    pub(super) is_jumping: bool,
    pub(super) is_crouching: bool,
    pub(super) is_sprinting: bool,
}

impl Intent {
    /// To go along this x and z. A length under 1 is that share of the full speed, and any more is the full speed.
    pub fn toward(direction: [f64; 2]) -> Self {
        Self {
            direction,
            ..Self::default()
        }
    }

    /// To go forward and to the right of a heading, by shares from −1 to 1. The yaw is in degrees: 0 looks along −z,
    /// and 90 along +x.
    ///
    /// Sines differ in their last bits between platforms. Where paths must agree, send the
    /// [direction](Self::direction) and not the yaw.
    pub fn facing(yaw: f64, forward: f64, right: f64) -> Self {
        let (sine, cosine) = yaw.to_radians().sin_cos();
        Self::toward([
            forward * sine + right * cosine,
            right * sine - forward * cosine,
        ])
    }

    /// Whether to jump whenever it is on the ground. In a fluid it rises, and jumps out at a bank.
    #[must_use]
    pub fn jumping(self, is_jumping: bool) -> Self {
        Self { is_jumping, ..self }
    }

    /// Whether to crouch: to be lower and slower, and to stop at edges. In a fluid it dives.
    #[must_use]
    pub fn crouching(self, is_crouching: bool) -> Self {
        Self {
            is_crouching,
            ..self
        }
    }

    /// Whether to sprint, unless it crouches or swims.
    #[must_use]
    pub fn sprinting(self, is_sprinting: bool) -> Self {
        Self {
            is_sprinting,
            ..self
        }
    }

    /// The x and z along which it is to go.
    pub fn direction(&self) -> [f64; 2] {
        self.direction
    }

    /// With a direction that is no longer than 1.
    pub(super) fn checked(self) -> Result<Self, CharacterError> {
        if !self.direction.iter().all(|part| part.is_finite()) {
            return Err(CharacterError::Direction(self.direction));
        }
        // The first division keeps the squares from overflowing.
        let [x, z] = self.direction;
        let direction = self
            .direction
            .map(|part| part / x.abs().max(z.abs()).max(1.0));
        Ok(Self {
            direction: shortened(direction, 1.0),
            ..self
        })
    }
}

/// A vector, cut to a length. It avoids `hypot`, which differs between platforms.
pub(super) fn shortened([x, z]: [f64; 2], most: f64) -> [f64; 2] {
    let length = (x * x + z * z).sqrt();
    match length > most {
        true => [x, z].map(|part| part * most / length),
        false => [x, z],
    }
}
